from runs.events import messages, topics
from runs.events.models import Message, Right
from runs.executors import Context, say
from runs.models import Run
from runs.outcomes import Done, Failed
from workflows.spec.jobs.events import SendEventJob


def step(job: SendEventJob, context: Context) -> Done | Failed:
    values = context.values
    body = context.log.masker.text(values.fill(job.body))

    def send() -> Message:
        run = Run.objects.select_related("project__workspace", "workflow").get(pk=values.run_id)
        message = Message(
            topic=topics.reach(run.project, job.topic, Right.SEND),
            event=job.event,
            body=body,
            day=values.logical_time.date(),
            key=f"job {context.job_id}",
            sender=f"{run.project.path}/{run.workflow.name if run.workflow else run.title}, job {job.name}",
            sender_project=run.project,
            sender_run=run.pk,
        )
        return messages.send(message, run, values.logical_time if run.dated else None)

    if context.state is None:
        # If this worker dies, another finishes the step, so that no event is sent by a job that is shown as failed.
        context.keep({})
    message = context.patiently(send)
    say(context, f"Sent {job.event} on {message.topic.path}, as event {message.pk}")
    return Done({"event_id": str(message.pk)})
