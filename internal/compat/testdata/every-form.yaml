# The values and spellings that every-key.yaml leaves out: each word of a choice, each reference and each built-in.
version: 1
name: 2024
x-anything: {goes: here}
env: {TEXT: a, NUMBER: 1.10, OCTAL: 0755, TRUTH: true, EMPTY: "", UNSET: null, dotted.name-1: x}
env_file: [.env, {path: .env.local, required: false}, {path: .env.shared}]
path: [bin]

processes:
  api:
    x-note: ignored
    description:
    command: ./api --at ${{ api.host }}:${{ api.port }} ${{ api.ports.web-ui }} ${{ api.url }} ${{ project.id }} $${{ literal }}
    port: "8080"
    ports: {web-ui: {prefer: 8081}}
    enabled: yes
    optional: off
    restart: no
    ready: {http: "http://127.0.0.1:${{ api.port }}/health", interval: 1.5s, timeout: 1h30m}
    stop: {signal: SIGTERM, grace: 0, scope: unit, command: ./api stop}
    env:
      DIR: ${{ api.dir }}
      PROJECT: ${{ project.name }} ${{ project.dir }}
      CALLER: ${{ env.USER }} ${{ env.EDITOR || 'vi' }}
      ONLY: ${{ one.url }} ${{ one.user }} ${{ one.password }} ${{ one.name }} ${{ one.host }} ${{ one.port }}
      NAMED: ${{ two.databases.a.url }} ${{ two.databases.a.user }} ${{ two.databases.a.password }} ${{ two.databases.a.name }}
      DAEMON: ${{ paseo.url }} ${{ paseo.host }} ${{ paseo.port }}
  list: {command: [sleep, 600, true], restart: on-failure, ready: {exec: [test, -e, ready]}}
  elsewhere: {ready: {tcp: 6379}}
  int: {command: a, stop: {signal: SIGINT}}
  hup: {command: a, stop: {signal: HUP}}
  quit: {command: a, stop: {signal: QUIT}}
  kill: {command: a, stop: {signal: KILL}}
  usr1: {command: a, stop: {signal: USR1}}
  usr2: {command: a, stop: {signal: SIGUSR2}}
  abrt: {command: a, stop: {signal: ABRT}}
  winch: {command: a, stop: {signal: WINCH}}
  Mixed_Case-1:
    command: |
      echo one
      echo two
    needs: [group/first]

applications:
  group:
    processes:
      first: {command: a, port: auto}
      second: {command: "a ${{ group/first.port }}", needs: [first]}

postgres:
  one: {description: One, enabled: false, optional: true, needs: [list], port: 5433, databases: {only: {}}}
  two:
    port: {prefer: 5434}
    settings: {auto_explain.log_min_duration: 100}
    roles: {plain: {}}
    databases: {a: {owner: plain}, with-dash: {}}
  three: {port: auto}

dev_daemons:
  paseo: {description: One, enabled: false, optional: true, needs: [api], port: auto}
  preferred: {port: {prefer: 7811}}

check:
  - {run: make, env_file: .env.test, path: [tools], public: true}
  - {uses: ppd/precheck, with: {dir: plugin}}
  - parallel:
      - {name: all, run: make all, dir: src, env: {A: b}, env_file: [.env], path: [bin], needs: [group], inputs: [Makefile], timeout: 500ms}

release:
  - uses: check
  - uses: ppd/check
  - uses: ppd/precheck
  - uses: version
  - uses: changelog
  - uses: git/tag
  - uses: git/push
  - uses: npm/wait
  - uses: github/release
