import socket

import redis

from grader.services.queue.broker import MAX_WAITING_TASKS, RedisWakeups
from tests.fixtures.processes import wait_until


def test_a_result_wakes_its_waiter_in_another_process_even_after_redis_restarts(redis_server, redis_url):
    web, worker = RedisWakeups(redis_url), RedisWakeups(redis_url)
    web.listen_for_results()
    for _ in range(2):
        with web.expecting_result("mine") as mine, web.expecting_result("other") as other:
            wait_until(lambda: worker.announce_result("mine") or mine.is_set())
            assert not other.is_set()
        redis_server.restart()
    web.close()
    worker.close()


def test_jobs_become_celery_tasks_even_after_redis_restarts(redis_server, redis_url):
    web = RedisWakeups(redis_url)
    for _ in range(2):
        with redis.Redis.from_url(redis_url) as client:
            wait_until(lambda: web.announce_job() or client.llen("grader"))
            assert b"grader.grade_next" in client.lindex("grader", 0)
        redis_server.restart()
    web.close()


def test_tasks_do_not_pile_up_while_no_worker_takes_them(redis_url):
    web = RedisWakeups(redis_url)
    with redis.Redis.from_url(redis_url) as client:
        asked_before = client.info("commandstats").get("cmdstat_publish", {"calls": 0})["calls"]
        for _ in range(3 * MAX_WAITING_TASKS):
            web.announce_job()
        web.announce_result("sent after them all")
        wait_until(
            lambda: client.info("commandstats").get("cmdstat_publish", {"calls": 0})["calls"] > asked_before
        )
        assert client.llen("grader") == MAX_WAITING_TASKS
    web.close()


def test_a_stuck_redis_holds_up_no_caller():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        web = RedisWakeups(f"redis://127.0.0.1:{silent.getsockname()[1]}/0")
        for _ in range(2000):
            web.announce_job()
        silent.settimeout(60)
        with silent.accept()[0] as connection:
            assert connection.recv(1)  # the first send is only now asking, and every call has returned
        web.close()
