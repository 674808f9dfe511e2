from argparse import ArgumentParser, Namespace
from pathlib import Path

from console.management.arguments import add_run, positive, save_as, single_name
from console.management.base import ClientCommand
from console.management.client import route

ENDINGS = (".csv", ".xlsx")


class Command(ClientCommand):
    help = "Print the result table of a job, or save it as a file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_run(parser)
        parser.add_argument("job", type=single_name, metavar="JOB")
        parser.add_argument("--item", type=positive, metavar="N", help="of a job with for_each")
        parser.add_argument("--statement", type=positive, metavar="N", help="by default the last that gave rows")
        parser.add_argument("--limit", type=positive, default=100, metavar="N", help="rows to print (default 100)")
        parser.add_argument("--output", type=Path, metavar="FILE", help="save all the rows as FILE.csv or FILE.xlsx")

    def act(self, args: Namespace) -> None:
        path = route("runs", args.run, "jobs", args.job, "table")
        which = {"item": args.item, "statement": args.statement}
        if args.output:
            self.save(args.output, path, which)
            return
        table = self.client.get(path, **which, limit=args.limit)
        self.out.data(table)
        if not self.out.as_json:
            self.out.grid(table["columns"], ([_text(cell) for cell in row] for row in table["rows"]))
        if len(table["rows"]) != table["total"]:
            total = "more" if table["total"] is None else f"{table['total']:,}"
            self.err.say(f"The first {len(table['rows']):,} of {total} rows; {table['kept']:,} were kept.")

    def save(self, file: Path, path: str, which: dict[str, int | None]) -> None:
        if (ending := file.suffix.lower()) not in ENDINGS:
            self.parser.error(f"--output must end in {' or '.join(ENDINGS)}")
        with self.err.busy("Downloading"):
            reply = self.client.send("GET", f"{path}/download", query={**which, "format": ending[1:]})
        save_as(file, reply.body)
        self.out.say(f"Saved {file}.", {"file": str(file)})


def _text(cell: object) -> str:
    return "NULL" if cell is None else str(cell).lower() if isinstance(cell, bool) else str(cell)
