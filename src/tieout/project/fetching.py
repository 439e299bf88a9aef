"""Whether the user's own code may run before a feed lands, and so bring its files.

It is asked before dbt has read the project, so it goes by the files' text, and says yes in doubt.
"""

import re

from tieout.declaration.feed import Feed
from tieout.project.layout import Project
from tieout.project.models import model_files

_PRE_HOOK = re.compile(r"""(?m)pre[-_]hook(?!: ["']{{ tieout\.start_landing\(\) }}["']\s*$)""")


def may_fetch(project: Project) -> bool:
    """By a hook, or by an edit to `landed_<feed>`, which may also make it wait for another model."""
    settings = project.settings
    if settings.get("on-run-start") or _PRE_HOOK.search(str(settings.get("models"))):
        return True
    feeds = map(Feed.of, project.built_declarations)
    generated = {name: code for feed in feeds for name, code in model_files(feed).items()}
    for path in (path for folder in project.folders("model") for path in folder.rglob("*")):
        if path.suffix in (".yml", ".yaml", ".py") and path.is_file():
            text = path.read_text("utf-8", "replace")
            if "landed_" in text and _PRE_HOOK.search(text):
                return True
            if path.name in generated and _steps(text) != _steps(generated[path.name]):
                return True
    return False


def _steps(code: str) -> list[str]:
    """A source runs nothing."""
    return [line for line in code.splitlines() if not line.startswith("    dbt.source(")]
