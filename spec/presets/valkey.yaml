# Valkey, with every write logged to its data folder. Its url is one that every Redis client takes.
description: Valkey
find:
  program: valkey-server
  in: [/opt/homebrew/opt/valkey*/bin, /usr/local/opt/valkey*/bin, /home/linuxbrew/.linuxbrew/opt/valkey*/bin]
  install: {apt: valkey-server, dnf: valkey, brew: valkey, conda: valkey-server}
with:
  # Further lines of valkey.conf, such as "maxmemory 100mb".
  config: []
inherit: false
tty: false
port: auto
host: 127.0.0.1
scheme: redis
login: {user: default, renew: true}
data: true
# The settings go in on stdin, so that the password is on no command line and in no file.
command: |
  cd "$DATA_DIR" && exec valkey-server - <<CONF
  bind 127.0.0.1
  port $PORT
  requirepass $LOGIN_PASSWORD
  appendonly yes
  save ""
  repl-diskless-sync-delay 0
  $WITH_CONFIG
  CONF
# A snapshot is a valid start of an append-only file.
copy: REDISCLI_AUTH=$SOURCE_PASSWORD valkey-cli -h 127.0.0.1 -p "$SOURCE_PORT" --rdb "$DATA_DIR/appendonly.aof"
ready:
  reply: {send: "AUTH ${{ self.password }}\r\nPING\r\n", match: '\+PONG'}
stop: {grace: 30s}
