# From the repository's root: docker build -f docker/Dockerfile -t tocsin .

# Debian and not Alpine: RocksDB's prebuilt binary needs glibc 2.34 or later.
ARG NODE_IMAGE=node:22-bookworm-slim

FROM ${NODE_IMAGE} AS manifest
WORKDIR /app
COPY .npmrc package.json package-lock.json ./

FROM manifest AS build
RUN npm ci --include=dev --ignore-scripts --no-audit --no-fund
COPY . .
# A copy keeps its mode, and the checkout may be readable by its owner alone.
RUN npm run build && chmod -R a+rX package.json bin schemas

FROM manifest AS dependencies
# The native packages carry a binary for every platform.
RUN npm ci --omit=dev --ignore-scripts --no-audit --no-fund \
  && find node_modules -type d -path '*/prebuilds/*' -prune ! -name "linux-$(node -p process.arch)" -exec rm -r {} +

FROM ${NODE_IMAGE}
# RocksDB's binary is linked to libatomic, which the base image lacks.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends libatomic1 \
  && rm -rf /var/lib/apt/lists/*
ENV NODE_ENV=production TOCSIN_DATA_DIR=/var/lib/tocsin
RUN install -d -o 1000 -g 1000 /var/lib/tocsin && ln -s /app/bin/tocsin.js /usr/local/bin/tocsin
WORKDIR /app
COPY --from=dependencies /app/node_modules node_modules
COPY --from=build /app/package.json ./
COPY --from=build /app/bin bin
COPY --from=build /app/schemas schemas
COPY --from=build /app/dist dist

# The image's `node` user, by number so that Kubernetes can tell that it is not root.
USER 1000:1000
EXPOSE 8080
HEALTHCHECK --interval=5s --timeout=10s --start-period=60s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.TOCSIN_HTTP_PORT || 8080}/readyz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
# Through its shebang, which has Node's flags.
ENTRYPOINT ["tocsin"]
CMD ["serve"]
