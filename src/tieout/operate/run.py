"""`dbt build` and its summary."""

import json
import os

from tieout.errors import TieoutError
from tieout.operate.build import dbt_build
from tieout.operate.state import State
from tieout.operate.summary import Summary, summary_of
from tieout.project.layout import Project
from tieout.project.link import link_package


def run_feeds(project: Project, dbt_options: list[str], reload: list[str]) -> Summary:
    link_package(project)
    if reload:
        names = project.feed_names()
        known = {
            text
            for name in names
            for d in project.manifest(name).ok
            for text in (name, d.id, d.name)
        }
        if unknown := [handle for handle in reload if handle not in known]:
            raise TieoutError(f"No ok delivery has the name, id or feed {unknown[0]}.")
        os.environ["TIEOUT_RELOAD"] = json.dumps(reload)
    build = dbt_build(project, dbt_options)
    return summary_of(State(project.state), build)
