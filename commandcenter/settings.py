from importlib.metadata import distributions
from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from django.core.exceptions import ImproperlyConfigured
from django.utils.csp import CSP

from commandcenter import home, mailers

django_stubs_ext.monkeypatch()

HOME = home.folder()
SECRETS_PATH = HOME / home.SECRETS_FILE
env = environ.Env()
if SECRETS_PATH.exists():
    env.read_env(SECRETS_PATH)

# A wheel carries the content inside the package; a checkout keeps it beside it.
_package = Path(__file__).resolve().parent
CONTENT_DIR = _package / "content" if (_package / "content").is_dir() else _package.parent
PROMPTS_DIR = CONTENT_DIR / "prompts"
FIXTURES_DIR = CONTENT_DIR / "fixtures"


def _secrets(name: str) -> list[str]:
    """The comma-separated secrets in a variable, newest first."""
    values = [value.strip() for value in env.ENVIRON.get(name, "").split(",")]
    if all(len(value) >= 32 and len(set(value)) >= 10 for value in values):
        return values
    problem = "is too weak" if any(values) else "is not set"
    raise ImproperlyConfigured(
        f"{name} {problem}. If this installation has data, restore {SECRETS_PATH} or set "
        f"{name} to the value it had. For a new one, unset it and `commandcenter serve` "
        "generates it, or set it to the output of `openssl rand -hex 32`."
    )


SECRET_KEY, *SECRET_KEY_FALLBACKS = _secrets("SECRET_KEY")
DATA_KEYS = _secrets("DATA_KEY")
if SECRET_KEY in DATA_KEYS:
    raise ImproperlyConfigured("DATA_KEY and SECRET_KEY are the same. Give each its own value.")

DEBUG = False
DEMO = env.bool("COMMANDCENTER_DEMO", default=False)

# Without PUBLIC_URL, `serve` sets this to the address that it listens on.
PUBLIC_URL = env.str("PUBLIC_URL", default="http://127.0.0.1:8000").rstrip("/").lower()
# As a browser spells an origin, since forms and sockets are checked against it.
PUBLIC_URL = PUBLIC_URL.removesuffix(":443" if PUBLIC_URL.startswith("https:") else ":80")
_public = urlsplit(PUBLIC_URL)
if _public.scheme not in ("http", "https") or not _public.hostname or _public.path:
    raise ImproperlyConfigured("PUBLIC_URL must look like https://command.example.com.")
ALLOWED_HOSTS = [_public.hostname, "localhost", "127.0.0.1", "[::1]"]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _public.scheme == "https"
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if SESSION_COOKIE_SECURE else None
# Cookies ignore ports, and the demo may run beside the real thing.
SESSION_COOKIE_NAME = "demo_session" if DEMO else "sessionid"

INSTALLED_APPS = [
    "apps.web",
    "apps.leaving",
    "apps.ops",
    "apps.mcp",
    "apps.chat",
    "apps.studio",
    "apps.connectors",
    "apps.code",
    "apps.research",
    "apps.exports",
    "apps.knowledge",
    "apps.tools",
    "apps.schedules",
    "apps.workflows",
    "apps.strategy",
    "apps.outbox",
    "apps.runs",
    "apps.agents",
    "apps.providers",
    "apps.prompts",
    "apps.brand",
    "apps.context",
    "apps.budgets",
    "apps.files",
    "apps.accounts",
    "apps.core",
    "apps.extensions",  # last, so that packages load once every built-in tool is registered
    "apps.accounts.admin_site.Config",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.google",
    "django_htmx",
    "lucide",
    "ninja",
    "oauth2_provider",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "apps.web.middleware.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "commandcenter.api.UnroutedMiddleware",
]

ROOT_URLCONF = "commandcenter.urls"
ASGI_APPLICATION = "commandcenter.asgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [CONTENT_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["apps.core.templatetags.icons"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "apps.web.layout.context",
            ],
        },
    }
]
FORM_RENDERER = "apps.web.layout.FormRenderer"

if DATABASE_URL := env.str("DATABASE_URL", default=""):
    if not DATABASE_URL.startswith(home.POSTGRESQL_SCHEMES):
        raise ImproperlyConfigured("DATABASE_URL must look like postgres://user:secret@host/name.")
    _database = env.db_url_config(DATABASE_URL, engine="commandcenter.postgresql")
    _database["CONN_HEALTH_CHECKS"] = True
    _database["OPTIONS"] = {
        "pool": {"min_size": 1, "max_size": 16, "timeout": 5, "reconnect_timeout": 4},
        "connect_timeout": 5,
        # A frozen process must lose its row locks before its leases lapse. The default
        # cost of a page is a spinning disk's, at which PostgreSQL would read whole tables.
        "options": "-c idle_in_transaction_session_timeout=10s -c random_page_cost=1.1",
    } | _database.get("OPTIONS", {})
else:
    _database = {
        "ENGINE": "commandcenter.sqlite",
        "NAME": HOME / home.DATABASE_FILE,
        "OPTIONS": {
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            "cached_statements": 512,
        },
    }
DATABASES = {"default": _database}

# With Redis, workers execute runs. Without it, the server does.
if REDIS_URL := env.str("REDIS_URL", default=""):
    if not REDIS_URL.startswith(("redis://", "rediss://")):
        raise ImproperlyConfigured("REDIS_URL must look like redis://host:6379/0.")
    _redis = {"address": REDIS_URL, "socket_connect_timeout": 1, "health_check_interval": 10}
    CHANNEL_LAYERS = {
        "default": {
            "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
            "CONFIG": {"hosts": [_redis], "prefix": "commandcenter"},
        }
    }

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

EMBEDDING_MODEL_DIR = Path(env.str("EMBEDDING_MODEL_DIR", default="") or HOME / "model").resolve()
MEDIA_ROOT = HOME / home.FILES_FOLDER
FILE_UPLOAD_PERMISSIONS = 0o600
STATIC_URL = "/static/"
STATICFILES_DIRS = [CONTENT_DIR / "static"]
SERVESTATIC_USE_FINDERS = True

SECURE_CSP = {
    "default-src": [CSP.SELF],
    "script-src": [CSP.SELF],
    "img-src": [CSP.SELF, "data:"],
    "object-src": [CSP.NONE],
    "base-uri": [CSP.NONE],
    "frame-ancestors": [CSP.NONE],
}

TIME_ZONE = "UTC"

LOG_FORMAT = env.str("LOG_FORMAT", default="") or "plain"
if LOG_FORMAT not in ("plain", "json", "debug"):
    raise ImproperlyConfigured("LOG_FORMAT must be plain, json or debug.")
OTLP_ENDPOINT = env.str("OTEL_EXPORTER_OTLP_ENDPOINT", default="")
if OTLP_ENDPOINT and not any(distributions(name="opentelemetry-exporter-otlp-proto-http")):
    raise ImproperlyConfigured("OTEL_EXPORTER_OTLP_ENDPOINT needs `commandcenter[otel]` installed.")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"()": "apps.ops.logs.PlainFormatter"},
        "debug": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
        "json": {"()": "apps.ops.logs.JsonFormatter"},
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": LOG_FORMAT}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "apps.ops.telemetry": {"level": "INFO" if LOG_FORMAT == "json" else "WARNING"},
        "django": {"handlers": [], "level": "WARNING"},
        # Their warnings name the paths of refused requests, and some paths are secret links.
        "django.request": {"level": "ERROR"},
        "django.security.csrf": {"level": "ERROR"},
        # These log a traceback a second while a service is down. We say so once ourselves.
        "channels_redis": {"level": "CRITICAL"},
        "psycopg.pool": {"level": "ERROR"},
    },
}

# Accounts

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
_validators = "django.contrib.auth.password_validation"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"{_validators}.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": f"{_validators}.CommonPasswordValidator"},
    {"NAME": f"{_validators}.NumericPasswordValidator"},
    {
        "NAME": f"{_validators}.UserAttributeSimilarityValidator",
        "OPTIONS": {"user_attributes": ["email", "name"]},
    },
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "account_login"
LOGIN_REDIRECT_URL = "/"
PASSWORD_RESET_TIMEOUT = 24 * 60 * 60

ACCOUNT_ADAPTER = "apps.accounts.adapters.AccountAdapter"
ACCOUNT_FORMS = {
    "login": "apps.accounts.forms.LoginForm",
    "change_password": "apps.accounts.forms.ChangePasswordForm",
    "set_password": "apps.accounts.forms.SetPasswordForm",
    "reset_password": "apps.accounts.forms.ResetForm",
    "reset_password_from_key": "apps.accounts.forms.ResetKeyForm",
}
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"  # see apps/accounts/people.py
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_LOGIN_ON_PASSWORD_RESET = True
ACCOUNT_SESSION_REMEMBER = True
# One visitor runs out of attempts before the account does, and so cannot lock its owner out.
ACCOUNT_RATE_LIMITS = {
    "login_failed": "10/5m/ip,20/5m/key",
    "reset_password": "10/5m/ip,5/15m/key",
    "register_client": "20/10m/ip",
}
# We do not speak TLS, so an https address means a reverse proxy.
ALLAUTH_TRUSTED_PROXY_COUNT = env.int("TRUSTED_PROXIES", default=int(_public.scheme == "https"))
API_RATE_LIMIT = env.int("API_RATE_LIMIT", default=20_000)
if API_RATE_LIMIT < 1:
    raise ImproperlyConfigured("API_RATE_LIMIT is a token's requests a minute, such as 600.")
# Throttling counts here, so every process shares it. Culling would forgive attempts.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "cache",
        "OPTIONS": {"MAX_ENTRIES": 50_000},
    }
}

_google = {name: env.str(f"GOOGLE_CLIENT_{name}", default="") for name in ("ID", "SECRET")}
if any(_google.values()) and not all(_google.values()):
    raise ImproperlyConfigured("Set both GOOGLE_CLIENT_ID and GOOGLE_CLIENT_SECRET, or neither.")
_google_app = {"client_id": _google["ID"], "secret": _google["SECRET"]}
SOCIALACCOUNT_ADAPTER = "apps.accounts.adapters.SocialAdapter"
SOCIALACCOUNT_PROVIDERS = {
    "google": {
        "provider_class": "apps.accounts.google.Provider",
        "APPS": [_google_app] if _google["ID"] and not DEMO else [],
        "SCOPE": ["openid", "email", "profile"],
        "AUTH_PARAMS": {"prompt": "select_account"},
        "OAUTH_PKCE_ENABLED": True,
    }
}
# For tests: one address that answers in place of all of Google's.
GOOGLE_STANDIN_URL = env.str("GOOGLE_STANDIN_URL", default="")

MCP_URL = f"{PUBLIC_URL}/mcp"
MCP_SCOPES = {
    "read": "Read, search and download your runs, images and print kits",
    "create": "Make images and print kits, and start runs, which spend within your caps "
    "and can read your files and connected accounts",
}
OAUTH2_PROVIDER_APPLICATION_MODEL = "oauth2_provider.Application"
OAUTH2_PROVIDER = {
    "SCOPES": MCP_SCOPES,
    "OIDC_ISS_ENDPOINT": PUBLIC_URL,
    "OAUTH2_PROTECTED_RESOURCE_IDENTIFIER": MCP_URL,
    "OAUTH2_PROTECTED_RESOURCE_NAME": "Command Center",
    "OAUTH2_VALIDATOR_CLASS": "apps.mcp.oauth.validator.Validator",
    "OAUTH2_GRANT_TYPES_SUPPORTED": ["authorization_code", "refresh_token"],
    "OAUTH2_TOKEN_ENDPOINT_AUTH_METHODS_SUPPORTED": ["none"],
    "DCR_ENABLED": True,
    "ALLOW_LOCALHOST_LOOPBACK": True,  # Claude Code listens on any port
    "ACCESS_TOKEN_EXPIRE_SECONDS": 60 * 60,
    "REFRESH_TOKEN_EXPIRE_SECONDS": 30 * 24 * 60 * 60,
    "REFRESH_TOKEN_REUSE_PROTECTION": True,
    "COMPLIANT_BCP_RFC9700_IMPLICIT_GRANT": True,
    "COMPLIANT_BCP_RFC9700_PASSWORD_GRANT": True,
    "COMPLIANT_BCP_RFC9700_PKCE_METHOD": True,
    "COMPLIANT_BCP_RFC9700_AUTHZ_RESPONSE_ISS": True,
    "COMPLIANT_BCP_RFC9700_TOKEN_STORAGE": True,
}

GITHUB_API_URL = (env.str("GITHUB_API_URL", default="") or "https://api.github.com").rstrip("/")
if not GITHUB_API_URL.startswith(("http://", "https://")):
    raise ImproperlyConfigured("GITHUB_API_URL must look like https://github.example.com/api/v3.")

EMAIL_URL = env.str("EMAIL_URL", default="")
MAILERS = mailers.from_url(EMAIL_URL)
SILENCED_SYSTEM_CHECKS = ["mail.W001"]  # a mail server is optional
ALERT_EMAIL = [address.strip() for address in env.list("ALERT_EMAIL", default=[])]
if ALERT_EMAIL and not EMAIL_URL:
    raise ImproperlyConfigured("ALERT_EMAIL needs a mail server. Set EMAIL_URL too.")
ALERT_WEBHOOK_URL = env.str("ALERT_WEBHOOK_URL", default="")
if ALERT_WEBHOOK_URL and not ALERT_WEBHOOK_URL.startswith(("http://", "https://")):
    raise ImproperlyConfigured("ALERT_WEBHOOK_URL must look like https://hooks.example.com/path.")
_sender = env.str("EMAIL_FROM", default="") or f"Command Center <noreply@{_public.hostname}>"
DEFAULT_FROM_EMAIL = mailers.sender(_sender)
