# Uses every key of schema.cue. every-key.json is what it means.
version: 1
name: library
tty: false
https: true
sleep_after: 30m
worktrees: {data: empty, share: [index], sleep_after: 10m}
include: []
requires: {programs: {node: ">=20"}, env: [SECRET_KEY]}
profiles: {data: [index, memory]}
tasks:
  console: {description: A shell, run: ./manage shell, dir: src, needs: [index], public: true}
containers:
  mail:
    image: axllent/mailpit:v1.21
    entrypoint: []
    command: [/mailpit]
    inherit: false
    port: {container: 8025, prefer: 8025}
    ports: {smtp: {container: 1025, host: 1025}}
    scheme: http
    hostname: true
    volumes: {data: /data, ./certs: ["/certs:ro"]}
    user: 1000
    workdir: /data
    engine_args: [--shm-size=256m]
    ready: {http: /livez}
    restart: always
    max_restarts: 1
    stop: {signal: INT, grace: 3s}
    tty: true
  seed:
    build: {context: seed, dockerfile: Containerfile, target: dev, args: {MODE: dev}}
    once: true
x-python: &python
  path: [.venv/bin]
  stop: {signal: INT, target: tree, grace: 1m30s}

processes:
  cache:
    description: Started by the OS
    port: 11211
    hostname: Stats
  index:
    command: ./index
    port: auto
    inherit: false
    scheme: grpc
    host: 127.0.0.1
    login: {user: app, database: books, renew: true}
    find: {program: index, in: [/opt/index/bin], except: [other], install: {apt: index, dnf: index, brew: index, conda: index}}
    data: true
    setup: ./index init
    copy: [./index, backup]
    ready: {reply: {send: ping, match: pong}}
  digest: {command: ./digest, schedule: "@every 10m", replicas: 2}
  memory: {uses: memcached, with: {megabytes: 8}}
  search:
    command: [docker, compose, -p, "${{project.id}}", up, -d]
    once: true
    inputs: [compose.yaml]
    optional: true
    ready: {exec: docker compose exec search true, interval: 250ms}
    stop: {command: [docker, compose, down], scope: session}
    env_file: {path: search.env, required: false, format: node}

applications:
  catalog:
    description: The public site
    repo: ${{ env.CATALOG || "../catalog" }}
    env: {MODE: dev, PROXY: null}
    env_file: .env
    path: [tools]
    processes:
      site:
        <<: *python
        command: flask run -p ${{ site.port }}
        dir: src
        port: {prefer: 5000}
        ports: {metrics: 9100, debug: auto}
        needs: [store, cache, search]
        env:
          MODE: debug
          STORE: ${{ store.url }}
        ready: {http: /ping, timeout: 20s}
        restart: always
        max_restarts: 0
        watch: ["**/*.py", "!tests/**"]
        tty: true
        daemon: true
      indexer:
        repo: ~/indexer
        command: ./index --metrics ${{ site.ports.metrics }}
        ready: {log: '^indexed \d+'}
        enabled: false
  admin:
    tty: true
    enabled: false
    processes:
      console:
        command: ./console
        needs: [catalog]
        ready: {tcp: "localhost:7000"}

postgres:
  store:
    version: 16
    locale: C.UTF-8
    settings: {Work_Mem: 64MB, fsync: off}
    roles:
      librarian: {createdb: true, superuser: true, password: "${{ env.PASSWORD }}"}
    databases:
      books: {owner: librarian, extensions: [uuid-ossp], init: [books.sql]}
  archive:
    data_dir: /srv/archive
    bin_dir: /opt/pg/bin
    log_file: archive.log
    user: reader
    password: ${{ env.ARCHIVE }}
    maintenance_database: template1

dev_daemons:
  sandbox: {port: 7810, workspace: demo, plugins: [shelf], fake_agent: true, keep_home: true}

check:
  - name: static
    parallel:
      - {name: types, run: [mypy, .], dir: src, inputs: ["**/*.py"]}
      - {uses: ppd/check, with: {dir: shelf}}
  - {name: tests, run: pytest, needs: [store], timeout: 2m, env: {CI: 1}}

release:
  - {uses: version, with: {files: [pyproject.toml]}}
  - {uses: github/release, with: {assets: [dist/*.whl]}, public: true}
  - {uses: minisign/sign, with: {files: [dist/*.tar.gz], secret_key: ../release.key, public_key: minisign.pub}}
  - uses: homebrew/formula
    with:
      output: dist/shelf.rb
      archives: [dist/*.tar.gz]
      description: Lends books
      homepage: https://example.com
      license: MIT
      url: https://example.com/downloads
      install: ['bin.install "shelf"']
