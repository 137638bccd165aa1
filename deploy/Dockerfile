# Build from the root of a checkout: docker build -f deploy/Dockerfile .
FROM node:24-bookworm-slim AS build
WORKDIR /opt/bugbot
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:24-bookworm-slim
# The project's tests run in this image, so name the Debian packages of its tools here.
ARG PACKAGES=""
RUN apt-get update \
  && apt-get install -y --no-install-recommends bubblewrap ca-certificates git $PACKAGES \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/bugbot /opt/bugbot
RUN chmod +x /opt/bugbot/dist/src/cli/main.js \
  && ln -s /opt/bugbot/dist/src/cli/main.js /usr/local/bin/bugbot \
  && install -d -o node -g node -m 700 /var/lib/bugbot

USER node
WORKDIR /var/lib/bugbot
VOLUME /var/lib/bugbot
HEALTHCHECK --start-period=1m \
  CMD ["node", "-e", "fetch('http://127.0.0.1:9464/health').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["bugbot"]
CMD ["start"]
