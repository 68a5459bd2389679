from tests import chaos


def test_a_short_chaos_run(make_context):
    make_context().stop()
    _, done = chaos.run(faults=100, seed=1)
    assert done.keys() == {"kill", "delete", "truncate", "flip"}
