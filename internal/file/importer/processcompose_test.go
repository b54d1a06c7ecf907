package importer

import "testing"

func TestComposeValues(t *testing.T) {
	expect(t, []string{"process-compose.yaml", `vars: {NAME: shop, FAST: false}
environment: [VERSION=1.10]
x-base: &base
  working_dir: api/
  command: overridden
  environment: {MODE: 0755}
processes:
  node:
    <<: *base
    command: run {{.NAME}}{{if .FAST}} -f{{end}} $${HOME} ${USER} 80{{.PC_REPLICA_NUM}}
    replicas: 2
  other.one:
    entrypoint: [run, "${A:-it's}"]
    working_dir: ../other
    environment: ["DATA=${PWD}/data", "PRICE=$$5", "CUT=${A%b}"]
    disabled: yes
  ps:
    command: docker ps --format '{{.Names}}'
    log_location: ps.log
`}, `
env: {VERSION: "1.10"}
processes:
  node-0: {command: "run shop ${HOME} ${USER} 800", dir: api, restart: no, env: {MODE: "0755", PC_PROC_NAME: node, PC_REPLICA_NUM: 0}}
  node-1: {command: "run shop ${HOME} ${USER} 801", dir: api, restart: no, env: {MODE: "0755", PC_PROC_NAME: node, PC_REPLICA_NUM: 1}}
  other-one:
    command: [run, "${{ env.A || 'it''s' }}"]
    repo: ../other
    env: {DATA: "${{ project.dir }}/data", PRICE: $5, CUT: "${A%b}"}
    enabled: false
    restart: no
  ps: {command: "docker ps --format '{{.Names}}'", restart: no}
`, 12, 15, 18, 19)
}

func TestComposeLifecycle(t *testing.T) {
	expect(t, []string{"process-compose.yaml", `processes:
  db:
    command: docker run -d db
    is_daemon: true
    readiness_probe: {exec: {command: ping-db}, period_seconds: 2}
    shutdown: {command: docker stop db}
  pg: {command: pg_ctl start, is_daemon: true}
  build: {command: make}
  migrate: {command: migrate, depends_on: {db: {condition: process_healthy}}}
  off: {command: x, disabled: true}
  api:
    command: serve -p ${PORT:-8000}
    readiness_probe: {http_get: {port: "${PORT:-8000}", path: /up}}
    availability: {restart: always}
    shutdown: {signal: 2, timeout_seconds: 3}
    depends_on:
      build: {condition: process_completed}
      migrate: {condition: process_completed_successfully}
      absent: {}
      off: {}
  web:
    command: vite
    ready_log_line: up (1.*s)
    depends_on: {api: }
  docs: {command: docs, liveness_probe: {http_get: {port: 81}}}
`}, `
processes:
  db: {command: docker run -d db, once: true, ready: {exec: ping-db, interval: 2s}, stop: {command: docker stop db, grace: 10s}}
  pg: {command: pg_ctl start, restart: no}
  build: {command: make, once: true, optional: true}
  migrate: {command: migrate, once: true, needs: [db]}
  off: {command: x, enabled: false, restart: no}
  api:
    command: serve -p ${PORT:-8000}
    port: {prefer: 8000}
    ready: {http: /up}
    restart: always
    max_restarts: 1000000
    stop: {signal: INT, grace: 3s}
    needs: [build, migrate]
  web: {command: vite, ready: {log: 'up \(1.*s\)'}, needs: [api], restart: no}
  docs: {command: docs, ready: {http: "http://127.0.0.1:81/"}, restart: no}
`, 19, 20, 23, 24, 25)
}

func TestReplicasSchedulesAndNamespacesKeepTheirMeaning(t *testing.T) {
	expect(t, []string{"process-compose.yaml", `processes:
  worker: {command: work, replicas: 3, namespace: back}
  backup: {command: dump, namespace: [back, night], schedule: {cron: 0 2 * * *, timezone: UTC}}
  tidy: {command: tidy, depends_on: [worker], schedule: {interval: 30m, run_on_start: true}}
`}, `
profiles: {back: [worker, backup], night: [backup]}
processes:
  worker: {command: work, replicas: 3, restart: no}
  backup: {command: dump, once: true, schedule: CRON_TZ=UTC 0 2 * * *}
  tidy: {command: tidy, once: true, schedule: "@every 30m", needs: [worker]}
`, 2, 4)
}
