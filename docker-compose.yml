# One machine's worth of the service. Every published port is on loopback.
name: inboxrank

x-environment: &environment
  INBOXRANK_BROKER: kafka:19092
  INBOXRANK_REDIS: redis://redis:6379
  INBOXRANK_PREFIX: ${INBOXRANK_PREFIX:-mail}
  INBOXRANK_RANKER: ${INBOXRANK_RANKER:-adaptive}
  INBOXRANK_TOP: ${INBOXRANK_TOP:-25}

x-inboxrank: &inboxrank
  build: .
  environment: *environment
  restart: unless-stopped
  stop_grace_period: 30s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    kafka: {condition: service_healthy}
    redis: {condition: service_healthy}
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8025/healthz")
    interval: 10s
    timeout: 5s
    start_period: 30s

services:
  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENERS: INSIDE://:19092,OUTSIDE://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,OUTSIDE://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:19092"]
      interval: 30s
      timeout: 20s
      start_period: 60s

  redis:
    image: redis:7.2-alpine
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction]
    restart: unless-stopped
    ports: ["127.0.0.1:6379:6379"]
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
      timeout: 3s
      start_period: 30s

  worker:
    <<: *inboxrank
    command: [worker, --http-port, "8025"]

  trainer:
    <<: *inboxrank
    command: [trainer, --http-port, "8025"]

  serve:
    <<: *inboxrank
    command: [serve, --host, 0.0.0.0, --port, "8025"]
    ports: ["127.0.0.1:8025:8025"]
    volumes: ["serve:/home/inboxrank"]
    environment:
      <<: *environment
      INBOXRANK_TOKEN: ${INBOXRANK_TOKEN:-}
      INBOXRANK_ALLOWED_HOSTS: serve,${INBOXRANK_ALLOWED_HOSTS:-}

volumes:
  kafka:
  redis:
  serve:
