import json
import re

import pytest
import yaml
from landed import records, verdicts


@pytest.fixture
def drafted(landing):
    """Draft, give exactly these answers, land, and give the loaded records in the files' order.

    An answer of `...` is the first that is offered, and None deletes the question.
    """

    def land(files, *options, rejected=0, **answers):
        landing.drop(files)
        words = ["draft", *(f"inbox/{name}" for name in files), "--name", "t", *options]
        text = landing.tieout(*words).rpartition("Save this")[0]
        answers = {"delivers": "changes", "publish": "fact"} | answers
        assert set(re.findall(r"(\w+): ANSWER_ME", text)) == answers.keys(), text
        for name, answer in answers.items():
            [line] = re.findall(rf" *{name}: ANSWER_ME.*\n", text)
            if answer is ...:
                answer = _choices(landing.tieout(*words, "--json"), name)[0]
            new = line.replace("ANSWER_ME", json.dumps(answer))
            text = text.replace(line, "" if answer is None else new)
        (landing.root / "models/t.yml").write_text(text, encoding="utf-8")
        landing.land()
        assert verdicts(landing).keys() and set(verdicts(landing).values()) == {"ok"}, text
        assert len(verdicts(landing)) == len(files), text
        found = f"from {records()} join ops._deliveries on _delivery_id = delivery_id"
        assert landing.values(f"select count(*) {found} where _outcome = 'rejected'") == [rejected]
        [table] = yaml.safe_load(text)["sources"][0]["tables"]
        land.text, land.settings = text, table["config"]["meta"]["tieout"]
        land.names = [column["name"] for column in table["columns"]]
        names = ", ".join(f'"{name}"' for name in land.names)
        sent = "_outcome not in ('rejected', 'retired')"
        return landing.rows(f"select {names} {found} where {sent} order by source_order, _line")

    return land


def _choices(output, name):
    draft = json.loads(output)
    places = [draft["settings"], *(column["settings"] for column in draft["columns"])]
    return next(settings[name]["choices"] for settings in places if name in settings)
