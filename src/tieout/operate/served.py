"""`tieout run` on a server, where dbt runs no Python: land the selected feeds, then `dbt build`."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from tieout.declaration.feed import Feed
from tieout.declaration.validate import validate
from tieout.errors import TieoutError
from tieout.health.state import State, copy_state
from tieout.landing.context import Context
from tieout.landing.inputs import seed_of
from tieout.operate.build import dbt_build
from tieout.operate.land import context_of, land_feeds
from tieout.operate.selection import Options, Selected, records_of
from tieout.operate.standing import build_what_moves
from tieout.operate.summary import Summary, summary_of
from tieout.project.dbt import importing_dbt
from tieout.project.environment import environment
from tieout.project.layout import Project
from tieout.warehouses.engine import MissingTableError
from tieout.warehouses.reader import WarehouseMissingError, open_warehouse
from tieout.warehouses.servers import server_of


def run_on_server(project: Project, dbt_options: list[str], is_plain: bool) -> Summary:
    """No file tells whether a server's tables have changed, so dbt always runs."""
    options = Options.of(dbt_options)
    context = replace(
        context_of(project, options.variables),
        is_full_refresh=options.is_full_refresh,
        is_empty=options.is_empty,
    )
    feeds = validate(context.declarations)
    selection = options.selection(feeds)
    with server_of(project).hold(project):
        run = _Run(context, options, options.listed(project, selection))
        run.land([feed for feed in feeds if run.selected.lands(feed.name)])
        run.build(selection, is_plain=is_plain and not run.faults and not run.summaries)
    return _joined(run.summaries)


@dataclass
class _Run:
    context: Context
    options: Options
    selected: Selected
    done: set[str] = field(default_factory=set)
    faults: dict[str, str] = field(default_factory=dict)
    """By feed, why it did not land."""
    summaries: list[Summary] = field(default_factory=list)

    def land(self, feeds: list[Feed]) -> None:
        """First come the models that they read, and before those the feeds that these are built on."""
        project = self.context.project
        inputs = {feed.name: model for feed in feeds if (model := self._model_read_by(feed))}
        if inputs:
            selection = ["--select", *(f"+{model}" for model in inputs.values())]
            needed = self.options.listed(project, selection)
            earlier = [feed for feed in feeds if needed.lands(feed.name)]
            if earlier == feeds:
                raise TieoutError(f"The feed {next(iter(inputs))} reads a model built on itself.")
            if earlier:
                self.land(earlier)
            # A test that also names a later model waits for the last build.
            if not self.build([*selection, "tieout_target"], "--indirect-selection", "buildable"):
                self.done |= inputs.keys()
        names = [feed.name for feed in feeds if feed.name not in self.done]
        self.done.update(names)
        is_alone = not self.context.is_empty and not all(map(self.selected.stages, names))
        with importing_dbt(project):
            landed = land_feeds(self.context, names, is_alone)
        self.faults |= {feed.feed: feed.error for feed in landed if feed.error}

    def build(self, selection: list[str], *more: str, is_plain: bool = False) -> bool:
        """Gives whether every node succeeded. A feed that did not land is left out, as dbt would."""
        project, run_id = self.context.project, self.context.run_id
        skipped = [word for name in self.faults for word in ("--exclude", f"{records_of(name)}+")]
        with environment(TIEOUT_LANDING=run_id):
            if is_plain:
                build = build_what_moves(project, lambda: ([], self._view_hashes()))
            else:
                build = dbt_build(project, [*self.options.others, *selection, *skipped, *more])
        # A first build of some models may come before the logs.
        with suppress(WarehouseMissingError, MissingTableError), open_warehouse(project) as opened:
            copy_state(project, opened)
        is_built = all(error.startswith("tieout-on-run-end") for error in build.errors)
        build.errors[:0] = self.faults.values()
        build.succeeded &= not self.faults
        state = State(project.state)
        if state.run_id == run_id:  # dbt had nothing to add to the landing's log.
            build.run_id = run_id
        self.summaries.append(summary_of(state, build))
        return is_built

    def _view_hashes(self) -> dict[str, str]:
        with suppress(WarehouseMissingError), open_warehouse(self.context.project) as opened:
            return opened.engine.view_hashes()
        return {}

    def _model_read_by(self, feed: Feed) -> str | None:
        """A seed is read as a file, and a model that is not selected as it stands."""
        if not feed.table or feed.reads_source or seed_of(self.context.project, feed):
            return None
        return feed.table_names[-1] if self.selected.builds(feed.table_names[-1]) else None


def _joined(summaries: list[Summary]) -> Summary:
    """Of each feed, the build that loaded it. The last build runs all that the earlier ones did."""
    feeds = {feed.feed: feed for summary in summaries for feed in summary.feeds}
    feeds |= {feed.feed: feed for summary in summaries for feed in summary.feeds if feed.load}
    errors = list(dict.fromkeys(error for summary in summaries for error in summary.errors))
    succeeded = all(summary.succeeded for summary in summaries)
    return Summary(succeeded, list(feeds.values()), summaries[-1].open_items, errors)
