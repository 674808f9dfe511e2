"""Keeping scripts in folders. Each function checks rights, and records what happens to shared ones."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Substr

from hyperdrive.errors import Conflict, NotFound, Refused
from hyperdrive.workspaces import access, audit, rules, validation
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import Project
from workbench.scripts import languages
from workbench.scripts.models import Script
from workflows.spec.fields import check_name

MAX_DEPTH, MAX_PATH = 20, 500


def visible(user: User, project: Project, search: str = "") -> QuerySet[Script]:
    """Nobody sees another's private scripts, an administrator included."""
    access.require(user, project, Role.VIEWER)
    rows = _seen(user).filter(project=project)
    if validation.storable(search, "The search"):
        rows = rows.filter(Q(path__icontains=search) | Q(text__icontains=search))
    return rows.defer("text").order_by("path")


def children(rows: QuerySet[Script], folder: Script | None) -> QuerySet[Script]:
    """Those directly in a folder, or in none."""
    if folder is None:
        return rows.exclude(path__contains="/")
    below = rows.filter(owner=folder.owner_id, path__startswith=f"{folder.path}/")
    return below.alias(rest=Substr("path", len(folder.path) + 2)).exclude(rest__contains="/")


def find(user: User, script_id: int, role: Role = Role.VIEWER) -> Script:
    script = _seen(user).select_related("project__workspace").filter(pk=script_id).first()
    if not script or not access.role_of(user, script.project):
        raise NotFound(f"There is no script {script_id}, or it is not yours to see.")
    if role > Role.VIEWER:
        access.require(user, script.project, role)
    return script


@transaction.atomic
def create(
    user: User,
    project: Project,
    path: str,
    text: str | None = "",
    *,
    shared: bool,
    language: str = "",
    connection: str = "",
) -> Script:
    """With no text it is a folder. The language is by default the one that the name suggests."""
    _take_turn(user, project)
    script = Script(project=project, owner=_owner(user, shared), path=_clean(path), connection=connection)
    script.updated_by = user.get_username()
    if text is not None:
        script.language = languages.known(language or languages.guess(path, text))
        script.text = text.replace("\r\n", "\n")
    _require_room(script)
    _store(user, script, "script.create")
    return script


@transaction.atomic
def save(user: User, script: Script, text: str, language: str, connection: str, revision: int | None) -> Script:
    """`revision` is the one that was edited, so that nobody's change is overwritten unseen."""
    script = _current(user, script)
    if not script.language:
        raise Refused(f"{script.path} is a folder.")
    if revision not in (None, script.revision):
        raise Conflict(f"{script.updated_by} has saved {script.name} since you opened it.")
    script.text, script.language, script.connection = text.replace("\r\n", "\n"), languages.known(language), connection
    script.revision += 1
    _store(user, script, "script.save")
    return script


@transaction.atomic
def move(user: User, script: Script, path: str, *, shared: bool) -> Script:
    """Renames it, moves it, shares it or takes it back. A folder takes along all that is in it."""
    script = _current(user, script)
    old, path, owner = script.path, _clean(path), _owner(user, shared)
    if shared == script.shared and f"{path}/".startswith(f"{old}/"):
        if path == old:
            return script
        raise Refused("A folder cannot move into itself.")
    if script.shared:
        _record(user, "script.move", script, to=path if shared else "a private folder")
    for each in _family(script).order_by("path"):
        each.path, each.owner = _clean(path + each.path.removeprefix(old)), owner
        _require_room(each)
        validation.save(each)
    moved = Script.objects.get(pk=script.pk)
    if shared and not script.shared:
        _record(user, "script.share", moved)
    return moved


@transaction.atomic
def delete(user: User, script: Script) -> None:
    script = _current(user, script)
    _record(user, "script.delete", script)
    _family(script).delete()


def inside(folder: Script) -> int:
    return _family(folder).exclude(language="").count()


def _seen(user: User) -> QuerySet[Script]:
    return Script.objects.filter(Q(owner=None) | Q(owner=user.pk or 0))


def _owner(user: User, shared: bool) -> User | None:
    if not (shared or user.pk):
        raise Refused("Only a user can have a private script.")
    return None if shared else user


def _take_turn(user: User, project: Project) -> None:
    """A project's scripts change one at a time, so that a folder is whole when it moves."""
    access.require(user, project, Role.EDITOR)
    rules.require_open(project)
    list(Project.objects.select_for_update(no_key=True).filter(pk=project.pk).values("pk"))


def _current(user: User, script: Script) -> Script:
    _take_turn(user, script.project)
    return find(user, script.pk)


def _beside(script: Script) -> QuerySet[Script]:
    return Script.objects.filter(project=script.project_id, owner=script.owner_id)


def _family(script: Script) -> QuerySet[Script]:
    return _beside(script).filter(Q(pk=script.pk) | Q(path__startswith=f"{script.path}/"))


def _clean(path: str) -> str:
    parts = [part.strip() for part in validation.storable(path, "The path").split("/") if part.strip()]
    if not 1 <= len(parts) <= MAX_DEPTH or len(path) > MAX_PATH:
        raise Refused(
            f"A path is a name, after at most {MAX_DEPTH - 1} folders, of up to {MAX_PATH} characters in all."
        )
    try:
        return "/".join(map(check_name, parts))
    except ValueError as error:
        raise Refused(f"The path is refused: {error}.") from None


def _require_room(script: Script) -> None:
    """Makes the folders on its way."""
    parts = script.path.split("/")
    way = ["/".join(parts[:depth]) for depth in range(1, len(parts))]
    taken = dict(_beside(script).filter(path__in=[*way, script.path]).values_list("path", "language"))
    if script.path in taken:
        raise Conflict(f"{script.path} already exists.")
    if blocking := next((path for path in way if taken.get(path)), None):
        raise Conflict(f"{blocking} is a script, not a folder.")
    place = {"project": script.project, "owner": script.owner, "updated_by": script.updated_by}
    Script.objects.bulk_create(Script(path=path, **place) for path in way if path not in taken)


def _store(user: User, script: Script, action: str) -> None:
    script.updated_by = user.get_username()
    validation.save(script)
    _record(user, action, script)


def _record(user: User, action: str, script: Script, **detail: str) -> None:
    if script.shared:
        audit.record(user, action, f"{script.project.path}/{script.path}", project=script.project, detail=detail)
