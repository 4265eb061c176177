from headrace.testing import Runner


def test_the_least_recently_used_goes_and_what_cannot_fit_displaces_nothing(web):
    sizes = {"/a": 10_000, "/b": 10_000, "/c": 10_000, "/huge": 100_000}
    web.answer = lambda seen: (200, {"ETag": '"1"'}, bytes(sizes[seen.path]))
    properties = {"HTTP URL": web.url + "/${name}", "Response Cache Enabled": "true", "Response Cache Size": "25 KB"}
    with Runner("InvokeHTTP", properties) as runner:
        for name in ["a", "b", "huge", "a", "c", "a", "b"]:
            runner.enqueue("", {"name": name})
        runner.run()
    assert [at for at, seen in enumerate(web.seen) if seen.headers["If-None-Match"]] == [3, 5]
