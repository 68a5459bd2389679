"""The pages in real Chromium, while jobs run."""

import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from lineal import TaskContext
from lineal.errors import JobFailedError
from lineal.sql import SparkSession
from tests.ui.looking import model_of, paths_of

MARKUP = "<img src=x onerror=alert(1)></text><script>alert(2)</script>"


def cells(page, table, text):
    row = page.locator(f"#{table} tr", has_text=text).first
    return [each.strip() for each in row.locator("td").all_inner_texts()]


@pytest.mark.local_only
def test_a_skewed_job_that_loses_a_worker_is_shown_as_it_runs(watched, page, tmp_path):
    sc, gate = watched(), tmp_path / "gate"

    def click(n):
        if n == 0 and TaskContext.get().attemptNumber() == 0:
            os.kill(os.getpid(), signal.SIGKILL)
        while n == 59_999 and not gate.exists():
            time.sleep(0.01)
        return "guest" if n % 10 else f"user{n}", f"/pages/{n}"

    page.goto(sc.uiWebUrl)
    expect(page.locator("#jobs")).to_contain_text("No job has started")
    page.evaluate("window.neverReloaded = true")
    visits = sc.range(60_000, numSlices=4).map(click).groupByKey(4).mapValues(len).cache()
    with ThreadPoolExecutor() as pool:
        job = pool.submit(lambda: visits.count())
        try:
            expect(page.locator("#jobs")).to_contain_text("3/8")
            expect(page.locator("#jobs .pill")).to_have_text("running")
            assert page.evaluate("window.neverReloaded")
            page.click("#jobs a")
            expect(page.locator(".stage.waiting")).to_contain_text("mapValues · cached")
            page.click(".stage.running.retried")
            expect(page.locator(".error")).to_contain_text("Its worker was killed by SIGKILL")
            expect(page.locator(".timeline rect.failed")).to_have_count(1)
            expect(page.locator(".timeline rect.running")).to_contain_text("Partition 3")
            page.click("nav >> text=Workers")
            expect(page.locator("#workers tr", has_text="lost")).to_contain_text("SIGKILL")
            busy = page.locator("#workers tr", has_text="Partition 3 of stage")
            expect(busy.locator(".cpu")).to_contain_text("%")
            expect(busy.locator(".memory")).to_contain_text("MiB")
            page.click("nav >> text=Jobs")
        finally:
            gate.touch()
        assert job.result() == 6001

    skew = page.locator(".diagnosis.skew")
    expect(skew).to_contain_text("One partition holds most of the data")
    expect(skew.locator("code")).to_contain_text(".map(click).groupByKey(4)")
    skew.locator("a").click()
    expect(page.locator("#tasks tr")).to_have_count(5)
    assert cells(page, "quantiles", "Records read")[-1] == "60,000"
    page.click("#tasks >> text=Records read")
    expect(page.locator("#tasks a[aria-current]")).to_have_text("Records read")
    assert int(cells(page, "tasks", "succeeded")[6].replace(",", "")) > 54_000

    page.click("nav >> text=Storage")
    expect(page.locator("#storage")).to_contain_text("4/4")
    visits.unpersist()
    expect(page.locator("#storage")).to_contain_text("Nothing is cached")
    visits.count()
    page.goto(f"{sc.uiWebUrl}/jobs/1")
    expect(page.locator(".stage.skipped")).to_contain_text("reuses 4 outputs")
    sc.stop()
    expect(page.locator("#state")).to_have_text("disconnected")


def test_a_join_has_rows_and_time_on_each_operator_in_light_and_dark(watched, page):
    spark = SparkSession(sc := watched())
    sales = spark.range(1000).selectExpr("id % 10 AS shop")
    shops = spark.createDataFrame(
        [(n, f"city {n % 2}") for n in range(4)], "shop long, city string"
    )
    page.goto(f"{sc.uiWebUrl}/sql")
    assert len(sales.join(shops, "shop").groupBy("city").count().collect()) == 2
    page.click("#queries a >> nth=0")
    join = page.locator(".lineal-graph .node", has_text="HashJoin")
    expect(join.locator(".line")).to_have_text(["400 rows", re.compile(r"^[\d.]+ m?s$")])
    assert cells(page, "operators", "HashAggregate")[3] == "2"

    def brightness(selector, property):
        colour = page.locator(selector).first.evaluate(f"x => getComputedStyle(x).{property}")
        return sum(map(float, re.findall(r"[\d.]+", colour)[:3])) / 3

    for scheme, sign in (("light", 1), ("dark", -1)):
        page.emulate_media(color_scheme=scheme)
        assert sign * (brightness("body", "backgroundColor") - brightness("body", "color")) > 150
        assert sign * (brightness(".node rect", "fill") - brightness(".node .title", "fill")) > 150


def test_names_and_errors_stay_text(watched, page):
    sc = watched({"spark.note": MARKUP})
    sc.setJobGroup(MARKUP, MARKUP)
    rdd = sc.range(2).map(str).setName(f"{MARKUP}\0\ud800").cache()
    rdd.count()
    SparkSession(sc).range(1).withColumnRenamed("id", MARKUP).distinct().collect()

    def fail(_):
        raise ValueError(MARKUP)

    with pytest.raises(JobFailedError):
        rdd.foreach(fail)
    showing = []
    for path in paths_of(model_of(sc)):
        assert page.goto(f"{sc.uiWebUrl}/{path}").status == 200
        assert page.locator("body script, main img").count() == 0
        showing += [path] * (MARKUP in page.locator("main").text_content())
    assert {"jobs", "jobs/0", "jobs/2", "stages/2", "storage", "settings"} <= set(showing)
    page.goto(f"{sc.uiWebUrl}/stages/2")
    expect(page.locator(".error").first).to_contain_text("raise ValueError(MARKUP)")


CRASH = """
import os, pathlib, threading, time
from lineal import SparkContext

def crash():
    [log] = pathlib.Path("lineal-events").iterdir()
    while '"tasks":[[1,' not in log.read_text():
        time.sleep(0.01)
    with log.open("a") as file:
        file.write('{"type":"tas')
    os._exit(9)

sc = SparkContext("local[2]")
sc.range(4).count()
threading.Thread(target=crash).start()
sc.range(1, numSlices=1).foreach(lambda _: time.sleep(60))
"""


def test_history_shows_the_log_of_a_driver_that_crashed(run_script, page, tmp_path):
    via = ["-m", "lineal", "run", "--conf", "spark.eventLog.enabled=true"]
    assert run_script(CRASH, via=via, check=False).returncode == 9
    command = [sys.executable, "-m", "lineal", "history", tmp_path / "lineal-events", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            page.goto(re.search(r"http://\S+", server.stdout.readline())[0])
            expect(page.locator(".banner")).to_contain_text("the driver crashed")
            expect(page.locator("#jobs .pill")).to_have_text(["unfinished", "succeeded"])
            page.click("#jobs a >> nth=0")
            page.click("#stages a")
            expect(page.locator(".timeline rect.running")).to_have_count(1)
        finally:
            server.terminate()
