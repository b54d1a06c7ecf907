# NATS, with JetStream in its data folder.
description: NATS
find:
  program: nats-server
  in: [/usr/sbin, /opt/homebrew/opt/nats-server/bin, /usr/local/opt/nats-server/bin, /home/linuxbrew/.linuxbrew/opt/nats-server/bin]
  install: {apt: nats-server, dnf: nats-server, brew: nats-server}
inherit: false
tty: false
port: auto
host: 127.0.0.1
scheme: nats
login: {user: nats, renew: true}
data: true
# The server itself reads the two variables that this file names.
command: |
  cd "$DATA_DIR" || exit
  echo 'authorization { user: $LOGIN_USER, password: $LOGIN_PASSWORD }' > nats.conf
  exec nats-server --config nats.conf --addr 127.0.0.1 --port "$PORT" --jetstream --store_dir .
# The server has no backup of its own, so the files are copied until none has changed meanwhile.
copy: |
  for try in 1 2 3 4 5; do
    rm -rf "$DATA_DIR/jetstream"
    cp -R "$SOURCE_DATA_DIR/." "$DATA_DIR" && diff -rq "$SOURCE_DATA_DIR" "$DATA_DIR" >/dev/null && exit 0
  done
  echo "its streams kept changing while they were copied" >&2
  exit 1
ready:
  reply:
    send: "CONNECT {\"user\": \"${{ self.user }}\", \"pass\": \"${{ self.password }}\"}\r\nPING\r\n"
    match: PONG
stop: {signal: SIGINT, grace: 30s}
