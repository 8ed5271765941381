# Faust has no wheel for arm64, so it is compiled in the full image, and only the result is kept.
FROM python:3.11-bookworm AS build
WORKDIR /src
COPY requirements.lock .
RUN python -m venv /opt/inboxrank \
    && /opt/inboxrank/bin/pip install --no-cache-dir -r requirements.lock
COPY . .
RUN /opt/inboxrank/bin/pip install --no-cache-dir --no-deps . && /opt/inboxrank/bin/pip check

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --create-home inboxrank
COPY --from=build /opt/inboxrank /opt/inboxrank
ENV PATH=/opt/inboxrank/bin:$PATH PYTHONUNBUFFERED=1
USER 10001
WORKDIR /home/inboxrank
ENTRYPOINT ["inboxrank"]
CMD ["worker"]
