# memcached, which keeps nothing on disk and has no password.
description: memcached
find:
  program: memcached
  in: [/opt/homebrew/opt/memcached/bin, /usr/local/opt/memcached/bin, /home/linuxbrew/.linuxbrew/opt/memcached/bin]
  install: {apt: memcached, dnf: memcached, brew: memcached}
with:
  megabytes: 64
inherit: false
tty: false
port: auto
host: 127.0.0.1
scheme: memcached
# It will not run as root unless it is told to.
command: exec memcached -l 127.0.0.1 -p "$PORT" -U 0 -m "$WITH_MEGABYTES" -u "$(id -un)"
ready:
  reply: {send: "version\r\n", match: ^VERSION}
