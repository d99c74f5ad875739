import pytest

from grader.settings import BadSettings, load_settings, without_credentials

POSTGRESQL = "postgresql://user:hunter2@127.0.0.1/grader"


@pytest.fixture
def load(monkeypatch):
    def load_with(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"GRADER_{name}", value)
        return load_settings()

    return load_with


def test_the_default_is_sqlite_in_the_users_data_folder(load, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    settings = load(DATABASE_URL="", REDIS_URL="", SECRET_KEY="", DATA_DIR="")
    assert settings.data_dir == tmp_path / "grader"
    assert (settings.database_url, settings.redis_url, settings.secret_key) == (None, None, None)


def test_values_are_tidied(load):
    settings = load(BASE_URL=" https://grader.example.edu/ ", DATABASE_URL=f"{POSTGRESQL}\n")
    assert (settings.base_url, settings.database_url) == ("https://grader.example.edu", POSTGRESQL)
    assert "hunter2" not in repr(settings)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "mysql://user:hunter2@127.0.0.1/grader"),
        ("DATABASE_URL", "user:hunter2@127.0.0.1"),
        ("DATABASE_URL", "postgresql://user:hunter2@127.0.0.1:port/grader"),
        ("DATABASE_URL", "postgresql://user:a@hunter2@127.0.0.1/grader"),
        ("DATABASE_URL", "postgresql://user:1/hunter2@127.0.0.1/grader"),
        ("DATABASE_URL", "postgresql://user:1?hunter2@127.0.0.1/grader"),
        ("DATABASE_URL", "postgresql://user:1#hunter2@127.0.0.1/grader"),
        ("DATABASE_URL", "postgresql://user:hunter2@[::1/grader"),
        ("REDIS_URL", "amqp://:hunter2@127.0.0.1"),
        ("REDIS_URL", "redis://:hunter2@127.0.0.1/first"),
        ("BASE_URL", "grader.example.edu"),
        ("BASE_URL", "https://example.edu/grader"),
        ("SECRET_KEY", "hunter2"),
        ("METRICS_TOKEN", "hunter2"),
        ("METRICS_TOKEN", "hunter2 hunter2 hunter2"),
        ("TRUSTED_PROXIES", "*"),
        ("TRUSTED_PROXIES", "127.0.0.1,nginx"),
        ("PRIVATE_TARGETS", "true"),
        ("BUNDLED_HOMEWORKS", "hunter2"),
    ],
)
def test_a_bad_value_is_named_but_not_repeated(load, name, value):
    with pytest.raises(BadSettings, match=f"^GRADER_{name} must") as refusal:
        load(**{name: value})
    assert "hunter2" not in str(refusal.value)


def test_redis_needs_postgresql(load):
    with pytest.raises(BadSettings, match="needs PostgreSQL"):
        load(REDIS_URL="redis://127.0.0.1/0")


def test_a_printed_url_has_no_password():
    assert without_credentials(f"{POSTGRESQL}?password=hunter2") == "postgresql://127.0.0.1/grader"
