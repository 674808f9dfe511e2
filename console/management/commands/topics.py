from argparse import Namespace

from console.management.arguments import pool_path as topic_path
from console.management.arguments import positive, project_path
from console.management.base import VerbCommand
from console.management.client import route
from console.management.terminal import when

TOPIC = ("topic", topic_path, "WS/TOPIC")
PROJECT = ("project", project_path, "WS/PROJECT")
RIGHT = ("right", str.lower, "send|hear")


class Command(VerbCommand):
    help = "List topics and their events, send one, or say who may."

    def add_verbs(self) -> None:
        self.verb(self.list)
        self.verb(self.show, TOPIC)
        self.verb(self.events, TOPIC).add_argument("--limit", type=positive, default=20)
        send = self.verb(self.send, TOPIC, ("event", str, "EVENT"))
        send.add_argument("--body", default="")
        send.add_argument("--date", help="the logical date, as YYYY-MM-DD; default: today")
        self.verb(self.grant, TOPIC, PROJECT, RIGHT)
        self.verb(self.revoke, TOPIC, PROJECT, RIGHT)
        self.verb(self.delete, TOPIC)

    def list(self, args: Namespace) -> None:
        """List the topics that your projects own, send or hear."""
        self.out.table(self.client.items("topics"), {"topic": "topic", "owner": "owner"}, "There is no topic.")

    def show(self, args: Namespace) -> None:
        """Show who may use a topic, and which workflows do."""
        topic = self.client.get(route("topics", args.topic))
        lines = [f"{topic['topic']} belongs to {topic['owner']}."]
        lines += [f"{each['project']} may {each['right']}." for each in topic["grants"]]
        lines += [f"{use['workflow']} {'sends' if use['sends'] else 'hears'} {use['event']}." for use in topic["uses"]]
        self.out.say("\n".join(lines), topic)

    def events(self, args: Namespace) -> None:
        """List a topic's latest events."""
        found = self.client.get(route("topics", args.topic, "events"), limit=args.limit)["items"]
        columns = {"id": "id", "event": "event", "date": "day", "sent": lambda event: when(event["sent_at"])}
        columns |= {"by": "sender", "body": "body"}
        self.out.table(found, columns, "No event has been sent.")

    def send(self, args: Namespace) -> None:
        """Send an event."""
        body = {"event": args.event, "body": args.body, "day": args.date}
        sent = self.client.post(route("topics", args.topic, "events"), body)
        self.out.say(f"Sent {args.event} on {args.topic}, as event {sent['id']}.", sent)

    def grant(self, args: Namespace) -> None:
        """Let a project send or hear a topic."""
        topic = self.client.post(route("topics", args.topic, "grant"), {"project": args.project, "right": args.right})
        self.out.say(f"{args.project} may {args.right} {args.topic}.", topic)

    def revoke(self, args: Namespace) -> None:
        """Take a grant back."""
        topic = self.client.post(route("topics", args.topic, "revoke"), {"project": args.project, "right": args.right})
        self.out.say(f"{args.project} may no longer {args.right} {args.topic}.", topic)

    def delete(self, args: Namespace) -> None:
        """Delete a topic that no workflow names, with its events."""
        self.client.delete(route("topics", args.topic))
        self.out.say(f"Deleted topic {args.topic}.")
