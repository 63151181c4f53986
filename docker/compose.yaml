# A whole cluster on one host. It needs four secrets and an allow-list, and has no default for any:
#
#   export TOCSIN_ADMIN_KEY=$(openssl rand -hex 32) TOCSIN_CLUSTER_SECRET=$(openssl rand -hex 32)
#   export TOCSIN_API_KEY=$(openssl rand -hex 32) TOCSIN_SIGNING_SECRET=whsec_$(openssl rand -base64 32)
#   export TOCSIN_ALLOWED_URLS=https://shop.example/hooks
#   docker compose -f docker/compose.yaml up --build --wait
#
# The API is then on 127.0.0.1:8080 and 127.0.0.1:8081. Kafka and the schema registry have no
# authentication here, so they are not published.
name: tocsin

x-broker: &broker
  image: apache/kafka:4.4.0
  restart: unless-stopped
  stop_grace_period: 60s
  healthcheck:
    test:
      [
        CMD-SHELL,
        'KAFKA_HEAP_OPTS=-Xmx128m /opt/kafka/bin/kafka-broker-api-versions.sh --bootstrap-server localhost:9092 > /dev/null',
      ]
    interval: 15s
    timeout: 20s
    start_period: 90s

x-broker-environment: &broker-environment
  CLUSTER_ID: dG9jc2luLWNvbXBvc2UtMQ
  KAFKA_PROCESS_ROLES: broker,controller
  KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka-1:9093,2@kafka-2:9093,3@kafka-3:9093
  KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
  KAFKA_INTER_BROKER_LISTENER_NAME: PLAINTEXT
  KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
  KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
  KAFKA_LOG_DIRS: /var/lib/kafka/data
  KAFKA_AUTO_CREATE_TOPICS_ENABLE: 'false'
  KAFKA_DEFAULT_REPLICATION_FACTOR: 3
  KAFKA_MIN_INSYNC_REPLICAS: 2
  KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
  KAFKA_HEAP_OPTS: -Xms256m -Xmx1g

x-after-brokers: &after-brokers
  kafka-1: { condition: service_healthy }
  kafka-2: { condition: service_healthy }
  kafka-3: { condition: service_healthy }

# The health check is the image's. With no `image` name, nothing of that name can be pulled instead.
x-tocsin: &tocsin
  build:
    context: ..
    dockerfile: docker/Dockerfile
  command: [serve]
  depends_on: *after-brokers
  restart: unless-stopped
  # The drain, the 8 s that closing may take after it, and a margin.
  stop_grace_period: 35s
  read_only: true
  # For the sockets between workers, and the scratch files of `tocsin export` and `import`.
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']

x-tocsin-environment: &tocsin-environment
  TOCSIN_KAFKA: kafka-1:9092,kafka-2:9092,kafka-3:9092
  # Set it to nothing to have JSON on the public topics, and not Avro.
  TOCSIN_SCHEMA_REGISTRY: ${TOCSIN_SCHEMA_REGISTRY-http://schema-registry:8081}
  TOCSIN_PARTITIONS: ${TOCSIN_PARTITIONS:-32}
  TOCSIN_REPLICATION_FACTOR: 3
  TOCSIN_DRAIN_TIMEOUT: 20s
  TOCSIN_CALLER: ${TOCSIN_CALLER:-app}
  TOCSIN_ALLOWED_URLS: ${TOCSIN_ALLOWED_URLS:?set it to the URLs that the caller may call}
  TOCSIN_ALLOW_PRIVATE_NETWORKS: ${TOCSIN_ALLOW_PRIVATE_NETWORKS:-false}
  TOCSIN_ADMIN_KEY: ${TOCSIN_ADMIN_KEY:?set it to 16 or more random characters}
  TOCSIN_CLUSTER_SECRET: ${TOCSIN_CLUSTER_SECRET:?set it to 16 or more random characters}

x-api-environment: &api-environment
  <<: *tocsin-environment
  TOCSIN_ROLES: api
  TOCSIN_API_KEY: ${TOCSIN_API_KEY:?set it to 16 or more random characters}

x-processor-environment: &processor-environment
  <<: *tocsin-environment
  TOCSIN_ROLES: processor

x-dispatcher-environment: &dispatcher-environment
  <<: *tocsin-environment
  TOCSIN_ROLES: dispatcher
  TOCSIN_SIGNING_SECRET: ${TOCSIN_SIGNING_SECRET:?set it to whsec_ and 24 or more random bytes in base64}

services:
  kafka-1:
    <<: *broker
    environment:
      <<: *broker-environment
      KAFKA_NODE_ID: 1
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka-1:9092
    volumes: ['kafka-1:/var/lib/kafka/data']

  kafka-2:
    <<: *broker
    environment:
      <<: *broker-environment
      KAFKA_NODE_ID: 2
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka-2:9092
    volumes: ['kafka-2:/var/lib/kafka/data']

  kafka-3:
    <<: *broker
    environment:
      <<: *broker-environment
      KAFKA_NODE_ID: 3
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka-3:9092
    volumes: ['kafka-3:/var/lib/kafka/data']

  schema-registry:
    image: confluentinc/cp-schema-registry:8.0.0
    depends_on: *after-brokers
    restart: unless-stopped
    environment:
      SCHEMA_REGISTRY_HOST_NAME: schema-registry
      SCHEMA_REGISTRY_LISTENERS: http://0.0.0.0:8081
      SCHEMA_REGISTRY_KAFKASTORE_BOOTSTRAP_SERVERS: PLAINTEXT://kafka-1:9092,PLAINTEXT://kafka-2:9092,PLAINTEXT://kafka-3:9092
    healthcheck:
      test: [CMD, bash, -c, ': < /dev/tcp/127.0.0.1/8081']
      interval: 10s
      start_period: 90s

  api-1:
    <<: *tocsin
    environment: *api-environment
    ports: ['127.0.0.1:${API_1_PORT:-8080}:8080']

  api-2:
    <<: *tocsin
    environment: *api-environment
    ports: ['127.0.0.1:${API_2_PORT:-8081}:8080']

  # A processor's port is published for its /metrics: see `docker compose port processor-1 8080`.
  processor-1:
    <<: *tocsin
    environment:
      <<: *processor-environment
      TOCSIN_ADVERTISE_URL: http://processor-1:8080
    ports: ['127.0.0.1::8080']
    volumes: ['processor-1:/var/lib/tocsin']

  processor-2:
    <<: *tocsin
    environment:
      <<: *processor-environment
      TOCSIN_ADVERTISE_URL: http://processor-2:8080
    ports: ['127.0.0.1::8080']
    volumes: ['processor-2:/var/lib/tocsin']

  processor-3:
    <<: *tocsin
    environment:
      <<: *processor-environment
      TOCSIN_ADVERTISE_URL: http://processor-3:8080
    ports: ['127.0.0.1::8080']
    volumes: ['processor-3:/var/lib/tocsin']

  dispatcher-1:
    <<: *tocsin
    environment: *dispatcher-environment

  dispatcher-2:
    <<: *tocsin
    environment: *dispatcher-environment

  audit:
    <<: *tocsin
    environment:
      <<: *tocsin-environment
      TOCSIN_ROLES: audit
      TOCSIN_ADVERTISE_URL: http://audit:8080
    volumes: ['audit:/var/lib/tocsin']

volumes:
  kafka-1:
  kafka-2:
  kafka-3:
  processor-1:
  processor-2:
  processor-3:
  audit:
