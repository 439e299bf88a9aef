"""Write a SYNTHETIC month of daily work_orders files into the example's inbox.

No customer, job or amount in them is real, and every run writes the same bytes. Most lines are
new jobs or corrections of earlier ones. Some are exact copies, test orders, or faulty.

example:
  python scripts/synthetic_month.py && tieout run
"""

import argparse
import csv
import random
from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import count
from pathlib import Path

SEED = 2026
DAYS = [date(2026, 4, day) for day in range(1, 31)]
MONTH = Counter(sound=10_181, faulty=90, copy=329, test=60)
# One day has a set mix, and the rest of the month's is dealt out at random.
SET_DAY, SET_MIX = date(2026, 4, 14), Counter(sound=302, faulty=3, copy=10, test=2)
CORRECTED_SHARE = 0.05

Job = dict[str, str]


class Source:
    """A made-up dispatch system."""

    def __init__(self) -> None:
        self.random = random.Random(SEED)
        self.record_numbers, self.job_numbers = count(1_000), count(20_001)
        self.correctable: list[Job] = []

    def month(self) -> Iterator[tuple[date, list[Job]]]:
        mixes = {day: Counter[str]() for day in DAYS if day != SET_DAY}
        for kind in (MONTH - SET_MIX).elements():
            mixes[self.random.choice(list(mixes))][kind] += 1
        for day in DAYS:
            yield day, self.day(day, mixes.get(day, SET_MIX))

    def day(self, day: date, mix: Counter[str]) -> list[Job]:
        corrections = min(len(self.correctable), int(mix["sound"] * CORRECTED_SHARE))
        jobs = [job | self.amounts() for job in self.random.sample(self.correctable, corrections)]
        self.correctable = [self.job(day) for _ in range(mix["sound"] - corrections)]
        jobs += self.correctable
        faults = [{"customer_id": ""}, {"revenue": "-90.00"}, {"revenue": "tbc"}]
        jobs += [self.job(day) | self.random.choice(faults) for _ in range(mix["faulty"])]
        jobs += [self.job(day) | {"customer_id": "TEST"} for _ in range(mix["test"])]
        self.random.shuffle(jobs)

        seconds = sorted(self.random.sample(range(7 * 3600, 20 * 3600), len(jobs)))
        stamps = (datetime.combine(day, time()) + timedelta(seconds=n) for n in seconds)
        lines = [
            {"ingest_id": str(next(self.record_numbers)), **job, "updated_at": str(stamp)}
            for job, stamp in zip(jobs, stamps, strict=True)
        ]
        return lines + self.random.sample(lines, mix["copy"])

    def job(self, day: date) -> Job:
        return {
            "work_order_id": f"SYNTHETIC-{next(self.job_numbers)}",
            "service_date": str(day),
            "customer_id": f"C-{self.random.randint(1, 400):02}",
            "technician_id": self.random.choice(["T-07", "T-09", "T-11"]),
            "status": self.random.choice(["completed", "completed", "Completed"]),
            **self.amounts(),
        }

    def amounts(self) -> Job:
        revenue = self.random.randint(8_000, 90_000)
        cents = {"revenue": revenue, "direct_cost": revenue * self.random.randint(35, 60) // 100}
        return {name: f"{amount // 100}.{amount % 100:02}" for name, amount in cents.items()}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "inbox", nargs="?", type=Path, default=Path(__file__).parents[1] / "inbox",
        help="where to write (default: the example's inbox)",
    )  # fmt: skip
    inbox = parser.parse_args().inbox
    inbox.mkdir(parents=True, exist_ok=True)
    for day, lines in Source().month():
        path = inbox / f"work_orders_{day}_synthetic.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(lines[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(lines)
    print(f"Wrote synthetic work orders to {inbox}. Load them with: tieout run")


if __name__ == "__main__":
    main()
