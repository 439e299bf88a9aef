"""Runs the commands of an example workflow as a runner would."""

import shlex

import yaml
from harness import REPOSITORY
from jobs.clock import travel
from payments import PAYMENTS

DAILY = PAYMENTS | {
    "files": "{{ env_var('INBOX', 'inbox') }}/t_*",
    "due": {"cron": "0 6 * * *", "grace": "1h"},
}
AFTER_A_FAILURE_TOO = "${{ !cancelled() && steps.prepare.outcome == 'success' }}"


def run_workflow(name, project, now, own=None, skip=()):
    """Gives the names of the steps that failed. `own` variables take the place of the workflow's."""
    workflow = yaml.safe_load((REPOSITORY / "examples/workflows" / name).read_text())
    [job] = workflow["jobs"].values()
    env = workflow.get("env", {}) | job.get("env", {}) | (own or {})
    assert "s3://acme" not in str(env)
    project.env |= {name: value for name, value in env.items() if "${{" not in value}
    project.env["SIMULATED_NOW"] = f"2026-{now}Z"
    failed = []
    for step in job["steps"]:
        if "run" not in step or step["name"] in ("Install", *skip):
            continue
        if failed and step.get("if") != AFTER_A_FAILURE_TOO:
            continue
        for line in step["run"].splitlines():
            process = project.start(*shlex.split(line), prepare=travel)
            process.join()
            print(project.log.read_text())
            failed += [step["name"]] if process.exitcode else []
    return failed
