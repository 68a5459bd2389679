"""What is wrong with some stages, in words. Each rule keeps quiet where it would gain little."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from lineal.ui import records as r
from lineal.ui.formats import counted, duration, size
from lineal.ui.model import Model
from lineal.ui.stages import Stage

_LEAST_SKEWED_BYTES = 256 << 10
_SKEW = 3  # times the mean of the other partitions
_LEAST_IDLE_TIME = 500_000
_LEAST_REPEATS = 3
_LEAST_REPEATED_TIME = 100_000


class Diagnosis(NamedTuple):
    kind: str
    site: str
    finding: str
    advice: str
    stages: list[int]


def diagnose(model: Model) -> list[Diagnosis]:
    """For all the stages that are kept, the latest first."""
    found = list(_recomputed(model))
    for stage in model.stages.values():
        found += [*_skewed(stage), *_spilled(stage), *_too_few_partitions(stage, model.cores)]
    return sorted(found, key=lambda each: -max(each.stages))


def merged(diagnoses: list[Diagnosis]) -> list[Diagnosis]:
    """One for each fault of each line, which a loop would repeat."""
    first: dict[tuple[str, str], Diagnosis] = {}
    for each in diagnoses:
        other = first.get(key := (each.kind, each.site))
        first[key] = other._replace(stages=other.stages + each.stages) if other else each
    return list(first.values())


def _skewed(stage: Stage) -> Iterator[Diagnosis]:
    # Until all are in, a larger partition may be yet to come.
    if stage.status != r.SUCCEEDED or stage.succeeded < max(2, stage.plan.partitions):
        return
    measure = "read_bytes" if stage.plan.reads else "written_bytes"
    if (peak := stage.peaks.get(measure)) is None or peak.value < _LEAST_SKEWED_BYTES:
        return
    total = stage.totals[measure]
    others = total - peak.value
    if peak.value <= others or peak.value < _SKEW * others / (stage.succeeded - 1):
        return
    verb = "read" if stage.plan.reads else "wrote"
    finding = (
        f"One partition holds most of the data. Partition {peak.partition} of "
        f"{stage.plan.partitions} has {peak.value * 100 // total}% of the {size(total)} that "
        f"stage {stage.id} {verb}."
    )
    advice = "Its input is uneven. Repartition it, or split its largest file."
    if stage.plan.reads:
        advice = (
            "A few keys have most of the records. Aggregate before the shuffle, broadcast the "
            "small side of a join, or add a random salt to those keys."
        )
    yield Diagnosis("skew", _shuffle_site(stage), finding, advice, [stage.id])


def _spilled(stage: Stage) -> Iterator[Diagnosis]:
    if spilled := stage.totals["spilled_bytes"]:
        peak = stage.peaks["spilled_bytes"]
        finding = (
            f"Stage {stage.id} spilled {size(spilled)} to disk, because its data did not fit in "
            f"memory. Partition {peak.partition} spilled the most, {size(peak.value)}."
        )
        advice = "Use more partitions, or raise spark.python.worker.memory."
        yield Diagnosis("spill", _shuffle_site(stage), finding, advice, [stage.id])


def _too_few_partitions(stage: Stage, cores: int) -> Iterator[Diagnosis]:
    plan, slowest = stage.plan, stage.peaks.get("duration")
    if plan.partitions * plan.cores < cores and slowest and slowest.value >= _LEAST_IDLE_TIME:
        finding = (
            f"There are fewer partitions than cores. Stage {stage.id} has "
            f"{counted(plan.partitions, 'partition')} for {cores} cores, and a task took "
            f"{duration(slowest.value)}."
        )
        advice = f"Ask for at least {cores} partitions here, or call repartition({cores})."
        # The count is set where the stage's records come from, or by a coalesce on the way.
        merging = [each.site for each in plan.rdds if each.site.startswith("coalesce at ")]
        source = plan.rdds[-1].site if plan.rdds and not plan.reads else _shuffle_site(stage)
        yield Diagnosis("parallelism", (merging or [source])[0], finding, advice, [stage.id])


def _shuffle_site(stage: Stage) -> str:
    return stage.plan.reads[0].site if stage.plan.reads else stage.site


def _recomputed(model: Model) -> Iterator[Diagnosis]:
    runs: defaultdict[int, list[Stage]] = defaultdict(list)
    rdds: dict[int, r.Rdd] = {}
    for stage in model.stages.values():
        if stage.status == r.SUCCEEDED and stage.succeeded >= stage.plan.partitions:
            for rdd in stage.plan.rdds:
                rdds[rdd.id] = rdd
                if not rdd.cache:
                    runs[rdd.id].append(stage)
    # Caching an RDD also saves the parents that were computed only for it.
    covered = {
        parent
        for id, stages in runs.items()
        for parent in rdds[id].parents
        if len(runs.get(parent, ())) <= len(stages)
    }
    for id, stages in runs.items():
        rdd, time = rdds[id], sum(stage.totals["duration"] for stage in stages)
        in_memory = rdd.site.startswith(("parallelize at ", "range at ")) and not rdd.parents
        if len(stages) < _LEAST_REPEATS or time < _LEAST_REPEATED_TIME:
            continue
        if not (id in covered or rdd.cache or in_memory):
            finding = (
                f"{f'The RDD {rdd.name}' if rdd.name else 'This RDD'} was computed {len(stages)} "
                f"times, in stages whose tasks took {duration(time)} in all."
            )
            advice = "It could be cached: call cache() on it before its first use."
            yield Diagnosis("recomputed", rdd.site, finding, advice, [each.id for each in stages])
