"""Django settings, read from the environment. docs/settings.md describes each variable.

Reading them creates nothing and needs no server: `hyperdrive.cli` makes the home for the commands that need one.
"""

from pathlib import Path
from urllib.parse import urlsplit

from hyperdrive import APPS
from hyperdrive.database.url import database_settings
from hyperdrive.environment import Env, address, label, log_format, log_level, positive, zone
from hyperdrive.home import Home
from hyperdrive.stack import logs

env = Env()
# A wheel carries templates/, static/ and examples/ inside this package; a checkout has them beside it.
PACKAGE = Path(__file__).resolve().parent
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

home = Home.locate()
HYPERDRIVE_HOME = home.path
keys = home.secret_keys()
SECRET_KEY = env.str("HYPERDRIVE_SECRET_KEY", keys[0] if keys else "")
SECRET_KEY_FALLBACKS = [
    key for key in [*env.list("HYPERDRIVE_OLD_SECRET_KEYS", default=[]), *keys] if key != SECRET_KEY
]
PRIVATE_DATABASE = not env.str("DATABASE_URL", "")
PRIVATE_REDIS = not env.str("REDIS_URL", "")
REDIS_URL = home.redis_url if PRIVATE_REDIS else env.str("REDIS_URL")
DATABASES = {
    "default": database_settings(
        home.database_url if PRIVATE_DATABASE else env.str("DATABASE_URL"),
        connections=env("HYPERDRIVE_DATABASE_CONNECTIONS", positive, 8),
    )
}

DEFAULT_ZONE = env("HYPERDRIVE_ZONE", zone, "UTC")
BULK_RUN_LIMIT = env.int("HYPERDRIVE_BULK_RUN_LIMIT", 10)
RECURRING_RUNS_PER_HOUR = env("HYPERDRIVE_RECURRING_RUNS_PER_HOUR", int, 8)
LEASE_SECONDS = env.float("HYPERDRIVE_LEASE_SECONDS", 15)
KILL_GRACE_SECONDS = env.float("HYPERDRIVE_KILL_GRACE_SECONDS", 10)
DRAIN_SECONDS = env.float("HYPERDRIVE_DRAIN_SECONDS", 30)
JOB_ENVIRONMENT = env.list("HYPERDRIVE_JOB_ENVIRONMENT", default=[])

ENVIRONMENT = env("HYPERDRIVE_ENVIRONMENT", label, "")
SMTP_URL = env.str("HYPERDRIVE_SMTP_URL", "")  # read by hyperdrive.mailing
MAIL_FROM = env.str("HYPERDRIVE_MAIL_FROM", "")
DIGEST_SECONDS = env("HYPERDRIVE_DIGEST_SECONDS", positive, 300)
HEARTBEAT_URL = env.str("HYPERDRIVE_HEARTBEAT_URL", "").strip()
HEARTBEAT_SECONDS = env("HYPERDRIVE_HEARTBEAT_SECONDS", positive, 60)
LOCAL_URL = "http://localhost:8000"  # for links, where there is no public address; `up` puts its own here

INSTALLED_APPS = [
    *APPS,
    "runs.notifications",
    "sensors.deadlines",
    "runs.archive",
    "runs.triage",
    "runs.tables",
    "runs.functions",
    "workbench.scripts",
    "runs.events",
    "runs.approvals",
    "console.editor",
    "runs.maintenance",
    "workbench.services",
    "hyperdrive.workspaces.apps.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
]
MIDDLEWARE = [
    "hyperdrive.middleware.Gate",
    "django.middleware.security.SecurityMiddleware",
    "console.api.entry.middleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "console.middleware.viewer_zone",
]
ROOT_URLCONF = "hyperdrive.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False
FORMAT_MODULE_PATH = "hyperdrive.formats"

WEB_PROCESSES = env("HYPERDRIVE_WEB_PROCESSES", positive, 1)
PUBLIC_URL = env("HYPERDRIVE_PUBLIC_URL", address, "")
TRUSTED_PROXIES = env.list("HYPERDRIVE_TRUSTED_PROXIES", default=["127.0.0.1", "::1"])
DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 1024 * 1024  # a form may carry the largest document, percent-encoded
public = urlsplit(PUBLIC_URL)
FORCE_SCRIPT_NAME = PATH_PREFIX = public.path
STATIC_URL = f"{PATH_PREFIX}/static/"
LOGIN_URL = f"{PATH_PREFIX}/login/"
SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = f"{PATH_PREFIX}/"
NAMED_HOSTS = [*env.list("HYPERDRIVE_ALLOWED_HOSTS", default=[]), *filter(None, [public.hostname])]
ALLOWED_HOSTS = [".localhost", "127.0.0.1", "[::1]", *NAMED_HOSTS]
CSRF_TRUSTED_ORIGINS = [f"{public.scheme}://{public.netloc}"] if PUBLIC_URL else []
if public.scheme == "https":
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [f"^{PATH_PREFIX}/healthz$".replace("^/", "^")]  # load balancers probe the process itself
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"text": {"()": logs.Formatter}, "json": {"()": logs.JsonFormatter, "environment": ENVIRONMENT}},
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": env("HYPERDRIVE_LOG_FORMAT", log_format, "text")}
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},  # its warnings are one for each 4xx answer
        "django.request": {"filters": [logs.is_news]},
        **{package: {"level": env("HYPERDRIVE_LOG_LEVEL", log_level, "INFO")} for package in (*APPS, "hyperdrive")},
    },
}

AUTHENTICATION_BACKENDS = ["hyperdrive.workspaces.signin.Backend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]
# Read by hyperdrive.workspaces.directory.config. Empty: local accounts only.
LDAP = {
    name.removeprefix("HYPERDRIVE_LDAP_").lower(): value
    for name, value in env.ENVIRON.items()
    if name.startswith("HYPERDRIVE_LDAP_") and value
}
