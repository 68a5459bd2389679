"""Reading a lineage, and watching a job skip the stages that have already run."""

from operator import add

from lineal import SparkContext

sc = SparkContext("local[2]", "lineage")
rolls = sc.range(1000, numSlices=4).setName("rolls").map(lambda n: (n * n % 6, 1))
tallies = rolls.reduceByKey(add, 2).setName("tallies")
# This needs no second shuffle: mapValues leaves each key in its partition.
report = tallies.join(tallies.mapValues(lambda count: count / 1000))

# Read from the bottom. `(4)` is a partition count; `+-` is a shuffle, where a stage ends.
print(report.toDebugString())

tracker = sc.statusTracker()
for run in ("first", "second"):
    sc.setJobGroup(run, f"the {run} run")
    report.collect()
    [job] = tracker.getJobIdsForGroup(run)
    stages = map(tracker.getStageInfo, tracker.getJobInfo(job).stageIds)
    print(f"{run} run:", [f"{stage.name.split()[0]} ({stage.numTasks} tasks)" for stage in stages])
