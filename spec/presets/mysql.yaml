# MySQL, with one user who may do everything.
description: MySQL
find:
  program: mysqld
  # Debian's mysqld is a link to MariaDB's server.
  except: [mariadbd]
  in: [/usr/sbin, /usr/libexec, /usr/local/mysql/bin, /opt/homebrew/opt/mysql*/bin, /usr/local/opt/mysql*/bin, /home/linuxbrew/.linuxbrew/opt/mysql*/bin]
  install: {dnf: mysql-server, brew: mysql, conda: mysql-server mysql-client}
with:
  user: root
  # These are made if they are missing, and the first is that of the url.
  databases: []
  # SQL files, plain or gzipped, that run once in the first database, when the data is new.
  init: []
  # Further options of the server, such as "--sql-mode=ANSI".
  options: []
inherit: false
tty: false
port: auto
host: 127.0.0.1
scheme: mysql
login: {user: "${{ with.user }}", database: "${{ with.databases }}", renew: true}
data: true
# Only a path relative to the data folder is sure to fit the limit on a socket's name.
x-functions: &functions |
  set -ef
  IFS='
  '
  home=$PWD
  cd "$DATA_DIR"
  # As it starts, a server deletes the temporary tables that it finds, even those of another.
  export TMPDIR=$DATA_DIR
  serve() {
    exec mysqld --no-defaults --user="$(id -un)" --datadir="$DATA_DIR" --socket=./server.sock --pid-file=server.pid \
      --skip-name-resolve --mysqlx=OFF --skip-log-bin --innodb-redo-log-capacity=16M $WITH_OPTIONS "$@"
  }
  client() { mysql --no-defaults --protocol=socket --socket=./server.sock --user=root "$@"; }
  initialize() { (serve --initialize-insecure); }
  create_databases() { for name in $WITH_DATABASES; do printf '%s\n' "$name" | sed 's/`/``/g; s/.*/CREATE DATABASE IF NOT EXISTS `&`;/'; done; }
  # This runs a command beside a server that takes no connection from outside.
  privately() {
    serve --skip-networking &
    until client -e '' 2>/dev/null; do kill -0 $!; sleep 0.05; done
    "$@"
    kill $! && wait $!
  }
env:
  PRESET_FUNCTIONS: *functions
setup: |
  eval "$PRESET_FUNCTIONS"
  load() {
    create_databases | client
    for file in $WITH_INIT; do
      (cd "$home" && gzip -dcf -- "$file") > init.sql
      client $(printf '%s\n' "$WITH_DATABASES" | head -n 1) < init.sql
    done
    rm init.sql
  }
  initialize
  [ -z "$WITH_INIT" ] || privately load
copy: |
  eval "$PRESET_FUNCTIONS"
  source() { program=$1; shift; MYSQL_PWD=$SOURCE_PASSWORD "$program" --no-defaults --host=127.0.0.1 --port="$SOURCE_PORT" --user="$SOURCE_USER" "$@"; }
  load() { client < copy.sql && rm copy.sql; }
  databases=$(source mysql -Nre "SELECT schema_name FROM information_schema.schemata WHERE schema_name NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')")
  initialize
  if [ -n "$databases" ]; then
    source mysqldump --single-transaction --set-gtid-purged=OFF --routines --events --hex-blob --databases -- $databases > copy.sql
    privately load
  fi
command: |
  eval "$PRESET_FUNCTIONS"
  user=$(printf '%s' "$LOGIN_USER" | sed 's/`/``/g')
  (umask 077 && cat > start.sql) <<SQL
  ALTER USER root@localhost IDENTIFIED BY '$LOGIN_PASSWORD';
  CREATE USER IF NOT EXISTS \`$user\`@'127.0.0.1';
  ALTER USER \`$user\`@'127.0.0.1' IDENTIFIED BY '$LOGIN_PASSWORD';
  GRANT ALL ON *.* TO \`$user\`@'127.0.0.1' WITH GRANT OPTION;
  $(create_databases)
  SQL
  serve --bind-address=127.0.0.1 --port="$PORT" --init-file="$DATA_DIR/start.sql"
ready:
  # The server greets only once it has run that file: a packet of protocol 10, with its version.
  reply: {match: '\x00\x0a\d+\.'}
stop: {grace: 1m}
