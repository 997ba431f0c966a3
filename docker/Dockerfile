# Build from the checkout's root: docker build -f docker/Dockerfile .
FROM python:3.14-slim-bookworm AS base

FROM base AS build
RUN pip install --no-cache-dir uv==0.14.1
ENV UV_PROJECT_ENVIRONMENT=/opt/commandcenter UV_NO_CACHE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /source
# The dependencies change seldom, so they have a layer of their own.
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --extra otel --no-install-project
COPY . .
RUN uv sync --frozen --no-dev --extra otel --no-editable

FROM base
COPY scripts/setup.sh /tmp/setup.sh
RUN bash -c ". /tmp/setup.sh && install_pdf_support" \
    && rm -rf /tmp/setup.sh /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /data commandcenter \
    && install -d -o commandcenter -g commandcenter -m 0700 /data
COPY --from=build /opt/commandcenter /opt/commandcenter
ENV PATH=/opt/commandcenter/bin:$PATH COMMANDCENTER_HOME=/data XDG_CACHE_HOME=/tmp/cache
# setup.sh carries on without Pango, and an image must not.
RUN python -c "import weasyprint" && rm -rf /tmp/cache

USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=2m \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
CMD ["commandcenter", "serve", "--host", "0.0.0.0"]
