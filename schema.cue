// The format of paddock.yaml: its keys, types and defaults.
//
// Attributes word the errors. @expect says what a value must be, @each what the
// entries of a list or map must be, and @keys what the keys of a map must be.
// @chosenBy names the sibling key, and the table, that select a field's schema.
//
// Wherever keys are fixed, those that start with x- are dropped before this
// schema applies, and so is a key with no value.
package paddock

// A whole file.
#Project: {
	// The version of the file format.
	version?: 1 @expect("1")
	// The project's name, for display. The default is the folder's name.
	name?: #NonEmpty
	// When true, every process that is not a job gets a terminal.
	tty?: bool
	// When true, hostnames are served by TLS too, and public_url gives that address.
	https?: bool
	// How long a checkout that has a hostname may be unused before it stops, until the next request.
	sleep_after?: #Duration @expect("a duration such as 90s, 10m or 1h30m")
	#Environment

	// Other files, or folders that have a paddock.yaml, whose resources are part of this project.
	include?: [...#NonEmpty]
	// What must be there before anything starts.
	requires?: #Requires
	// Named parts of the project, for `paddock up --profile`.
	profiles?: {[#Name]: [#NonEmpty, ...#NonEmpty]} @each("a list of resources or applications")
	// Processes that belong to no application.
	processes?: {[#Name]: #Process}
	// Groups of processes that share a repo and an environment.
	applications?: {[#Name]: #Application}
	// PostgreSQL clusters.
	postgres?: {[#Name]: #Postgres}
	// Containers, which docker or podman runs.
	containers?: {[#Name]: #Container}
	// Isolated Paseo daemons.
	dev_daemons?: {[#Name]: #DevDaemon}
	// How it runs in a linked git worktree. With this key, even as {}, a worktree takes ignored files and data from the main checkout.
	worktrees?: #Worktrees
	// Commands for `paddock run`.
	tasks?: {[#Name]: #Task}
	// The steps of `paddock check`.
	check?: [...#Stage]
	// The steps of `paddock release`.
	release?: [...#Stage]
}

// What `paddock up` and `paddock doctor` look for.
#Requires: {
	// Programs on PATH, each with a range of versions such as ">=20", or "*" for any.
	programs?: {[=~"^[A-Za-z0-9_][A-Za-z0-9_.+-]*$"]: #Text} @keys("letters, digits, _, ., + and -, and is no path")
	// Variables that the caller or a top-level env file sets to something.
	env?: [...#Variable] @each("the name of a variable")
}

// A command that runs on the user's terminal, against the live stack.
#Task: {
	// A line for people.
	description?: string
	// A string runs under /bin/sh -c. A list runs without a shell. Arguments go at its end, or where it has "$@".
	run!: #Command @expect("a shell string, or a list of a program and its arguments")
	// Its working directory, relative to this file.
	dir: *"." | #NonEmpty

	#Environment

	// Resources or applications to bring up for it.
	needs?: [...#NonEmpty]
	// When true it needs a confirmation, or --yes.
	public: *false | bool
}

// What a linked git worktree takes from the main checkout.
#Worktrees: {
	// Whether new data is a copy of the main checkout's, or starts empty.
	data: *"copy" | "empty"
	// Resources or applications that only the main checkout runs. A worktree uses those, and never stops them.
	share?: [...#NonEmpty]
	// In a linked worktree, this replaces the file's sleep_after.
	sleep_after?: #Duration @expect("a duration such as 90s, 10m or 1h30m")
}

// A group of processes. Their ids are application/process.
#Application: {
	// A line for people.
	description?: string
	// When false, its processes run only when named or needed.
	enabled: *true | bool
	// Whether its processes, other than jobs, get a terminal. The default is the file's.
	tty?: bool
	// The default repo of its processes, relative to this file.
	repo: *"." | #NonEmpty
	#Environment

	// Its processes.
	processes?: {[#Name]: #Process}
}

// What every kind of resource has.
#Resource: {
	// A line for people.
	description?: string
	// When false, it runs only when named or needed.
	enabled: *true | bool
	// When true, its failure is reported but holds nothing up.
	optional: *false | bool
	// Resources or applications that must be ready, or done, before it starts.
	needs?: [...#NonEmpty]
}

// A command to keep running, a job to run once or, with no command, something
// run elsewhere that is only waited for.
#Process: {
	#Resource

	// A string runs under /bin/sh -c. A list runs without a shell.
	command?: #Command @expect("a shell string, or a list of a program and its arguments")
	// Its checkout, relative to this file. The default is its application's.
	repo: *"." | #NonEmpty
	// Its working directory, inside repo.
	dir: *"." | #NonEmpty
	#Environment

	// Its main port, which it gets as PORT.
	port?: #Port @expect("a number from 1 to 65535, auto or {prefer: NUMBER}")
	// Further ports. It gets each as PORT_<NAME>.
	ports?: {[#Name]: #Port} @each("a number from 1 to 65535, auto or {prefer: NUMBER}")
	// When true it is a job: done once it exits with 0.
	once: *false | bool
	// When to run it as a job: five fields as in cron, or @every and a duration.
	schedule?: #NonEmpty
	// Runs this many, as NAME-1 and so on, each with its number in PADDOCK_REPLICA.
	replicas?: int & >=1 & <=5000 @expect("a whole number from 1 to 5000")
	// Globs, relative to repo. A job runs again only when these files change.
	inputs?: [...#NonEmpty]
	// Globs, relative to repo. It restarts when these files change; ! excludes.
	watch?: [...#NonEmpty]
	// How to tell that it is ready. The default is that port accepts connections.
	ready: #Ready
	// When to start it again. The default is on-failure, and no for a job.
	restart: "no" | "on-failure" | "always" | *[if once {"no"}, "on-failure"][0]

	// How many quick failures in a row are restarted.
	max_restarts: *5 | int & >=0 @expect("a whole number, 0 or more")
	// How to end it.
	stop: #Stop
	// When false, it gets nothing of the env and env_file of its project and application.
	inherit: *true | bool
	// Serves its port at NAME.PROJECT.localhost. With true, NAME is its id.
	hostname?: #Text @expect("true, or a name such as www")
	#Service

	// When true it gets a terminal, for `paddock attach` and debuggers. Unless
	// it is a job, the default is its application's or the file's.
	tty: *false | bool
	// When true, all that the command starts is followed and stopped, even what detaches with no port.
	daemon: *false | bool
}

// What makes a process a server of data.
#Service: {
	// A preset whose keys it starts from: redis, valkey, mysql, mariadb, memcached, nats, or the path of a file.
	uses?: #NonEmpty
	// The preset's options. It gets each as WITH_<NAME>, a list with an item on each line.
	with?: {[#Name]: #Text | [...#Text]} @each("text, or a list of text")
	// The scheme of its url. Only http and https are shown as links.
	scheme: *"http" | #Scheme @expect("a URL's scheme, such as grpc or redis")
	// The host of its url.
	host: *"localhost" | "127.0.0.1"
	// Puts a generated password in its url. It gets LOGIN_USER and LOGIN_PASSWORD.
	login?: #Login
	// Where its program is, if not on PATH, and how to install it.
	find?: #Find
	// When true it has a folder of its own, as DATA_DIR, which outlasts `paddock down`.
	data: *false | bool
	// A command that fills its data when that is new, whole or not at all.
	setup?: #Command @expect("a shell string, or a list of a program and its arguments")
	// A command that fills a worktree's data from the main checkout's running process.
	copy?: #Command @expect("a shell string, or a list of a program and its arguments")
}

// The login in a process's url.
#Login: {
	// Its user, if the server has users.
	user?: #Text
	// The path of the url.
	database?: #Text
	// When true, the server takes the password at each start. Otherwise it stays with the data.
	renew: *false | bool
}

// Where to look for a program. Its folder goes in front of PATH.
#Find: {
	// The program's name.
	program!: #NonEmpty
	// Globs of folders to look in after PATH.
	in?: [...#NonEmpty]
	// Programs to which a link of that name does not count.
	except?: [...#NonEmpty]
	// The package that has it, for each package manager.
	install?: #Install
}

// The packages of a program.
#Install: {
	// On Debian and Ubuntu.
	apt?: #NonEmpty
	// On Fedora.
	dnf?: #NonEmpty
	// In Homebrew.
	brew?: #NonEmpty
	// In conda-forge.
	conda?: #NonEmpty
}

// An exchange with a server in its own protocol.
#Reply: {
	// What to send once connected.
	send?: string
	// A regular expression (RE2) that its answer matches.
	match!: #NonEmpty
}

// A readiness probe: at most one of tcp, http, log, exec and reply.
#Ready: {
	// A port, or host:port, that accepts connections.
	tcp?: #Text @expect("a port or host:port")
	// A path on port, or a URL, that answers with a status from 200 to 399.
	http?: #NonEmpty @expect("a path such as /healthz, or a URL")
	// A regular expression (RE2) that a line of output matches.
	log?: #NonEmpty
	// A command that exits with 0.
	exec?: #Command @expect("a shell string, or a list of a program and its arguments")
	// An answer that port gives.
	reply?: #Reply
	// A fixed pace, for a costly probe. By default it starts fast and backs off.
	interval?: #Duration @expect("a duration such as 500ms, 10s or 1m30s")
	// How long `paddock up` waits. The process runs on afterwards.
	timeout: *"5m" | #Duration @expect("a duration such as 500ms, 10s or 1m30s")
}

// How a process is ended.
#Stop: {
	// A command that asks it to stop.
	command?: #Command @expect("a shell string, or a list of a program and its arguments")
	// The signal that asks it to stop.
	signal: *"SIGTERM" | #Signal @expect("SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGKILL, SIGUSR1, SIGUSR2, SIGABRT or SIGWINCH")
	// Who gets the signal: all its processes at once, only the command's own, or
	// with tree the topmost, and each child once its parent has gone.
	target: *"all" | "leader" | "tree"
	// How long it has before it is killed.
	grace: *"5s" | #Duration @expect("a duration such as 500ms, 10s or 1m30s")
	// With session, processes that it detaches, such as a browser, are left.
	scope: *"unit" | "session"
}

// A container. It has an image, or a folder to build one from.
#Container: {
	#Resource

	// The image to run. It is pulled if it is not here.
	image?: #NonEmpty
	// A folder with a Dockerfile, relative to this file. It is built again when its files change.
	build?: #NonEmpty | #Build @expect("a folder, or {context, dockerfile, target, args}")
	// Replaces the image's command. A string runs under /bin/sh -c.
	command?: #Command @expect("a shell string, or a list of arguments")
	// Replaces the image's entrypoint. With [] it has none.
	entrypoint?: [...#Text]

	#Variables

	// When false, it gets nothing of the project's env and env_file.
	inherit: *true | bool
	// Its main port, published on loopback.
	port?: #PublishedPort @expect("{container: NUMBER}, with prefer or host if it matters which port it has outside")
	// Further ports.
	ports?: {[#Name]: #PublishedPort} @each("{container: NUMBER}, with prefer or host if it matters which port it has outside")
	// The scheme of its url. Only http and https are shown as links.
	scheme: *"http" | #Scheme @expect("a URL's scheme, such as grpc or redis")
	// Serves its port at NAME.PROJECT.localhost. With true, NAME is its id.
	hostname?: #Text @expect("true, or a name such as www")
	// Where each is mounted inside, as /data or /data:ro. A name is a volume of the checkout's own, and ./path is that folder or file.
	volumes?: {[=~"."]: #NonEmpty | [...#NonEmpty]} @keys("lower-case letters, digits, _ and -, or is a path") @each("a path inside the container, or a list of them")
	// The user that it runs as.
	user?: #Text
	// Its working directory, inside.
	workdir?: #NonEmpty
	// Further arguments of `docker run`.
	engine_args?: [...#Text]
	// When true it is a job: done once it exits with 0.
	once: *false | bool
	// How to tell that it is ready; exec runs inside. The default is the image's health check, or else that port answers.
	ready: #Ready
	// When to start it again. The default is on-failure, and no for a job.
	restart: "no" | "on-failure" | "always" | *[if once {"no"}, "on-failure"][0]
	// How many quick failures in a row are restarted.
	max_restarts: *5 | int & >=0 @expect("a whole number, 0 or more")
	// How to end it.
	stop: #ContainerStop
	// When true it gets a terminal, for `paddock attach`.
	tty: *false | bool
}

// How an image is built.
#Build: {
	// The folder, relative to this file.
	context: *"." | #NonEmpty
	// The file to build by, relative to context. The default is Dockerfile.
	dockerfile?: #NonEmpty
	// The stage to build.
	target?: #NonEmpty
	// Values for its ARG lines.
	args?: {[#Variable]: #Text} @keys("letters, digits, _, . and -, and starts with a letter or _")
}

// A port of a container. Outside it is leased, unless host fixes it.
#PublishedPort: {
	// The port inside.
	container!: #PortNumber @expect("a number from 1 to 65535")
	// The port to lease outside, if it is free.
	prefer?: #PortNumber @expect("a number from 1 to 65535")
	// Exactly this port outside.
	host?: #PortNumber @expect("a number from 1 to 65535")
}

// How a container is ended.
#ContainerStop: {
	// The signal that asks it to stop. The default is the image's.
	signal?: #Signal @expect("SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGKILL, SIGUSR1, SIGUSR2, SIGABRT or SIGWINCH")
	// How long it has before it is killed.
	grace: *"10s" | #Duration @expect("a duration such as 500ms, 10s or 1m30s")
}

// The environment of a project, application, process or step.
#Environment: {
	#Variables

	// Folders, relative to repo, to put in front of PATH.
	path?: [...#NonEmpty]
}

// Declared variables.
#Variables: {
	// Variables. A null unsets one.
	env?: {[#Variable]: #Text | null} @keys("letters, digits, _, . and -, and starts with a letter or _")
	// Files of variables, relative to repo. Later ones win.
	env_file?: #EnvFile | [...#EnvFile] @expect("a path, or a list of paths") @each("a path or {path: PATH, required: false}")
}

// A file of variables.
#EnvFile: #NonEmpty | {
	// Where it is.
	path!: #NonEmpty
	// When false, a missing file is skipped.
	required: *true | bool
	// Whose rules it is read by: docker compose's, those of Node's dotenv, or foreman's.
	format: *"compose" | "node" | "foreman"
}

// A PostgreSQL cluster. Without data_dir, paddock creates and keeps it.
#Postgres: {
	#Resource

	// The major version. The default is the newest installed when it is created.
	version?: int & >=9 & <=99 @expect("a major version such as 17")
	// The locale of a new cluster. By default text sorts by code point, on every system.
	locale?: #NonEmpty
	// Its port. With data_dir, the default is the cluster's own.
	port: *"auto" | #Port @expect("a number from 1 to 65535, auto or {prefer: NUMBER}")
	// The data directory of a cluster that exists already.
	data_dir?: #NonEmpty
	// The folder that holds pg_ctl and the other programs.
	bin_dir?: #NonEmpty
	// Where the server writes its log.
	log_file?: #NonEmpty
	// The role that paddock connects as.
	user?: #NonEmpty
	// The password of user.
	password?: #Text
	// The database that paddock connects to for its own work.
	maintenance_database: *"postgres" | #SQLName @expect("a name of up to 63 letters, digits, _ and -")
	// Server parameters, as in postgresql.conf.
	settings?: {[=~"^[A-Za-z_][A-Za-z0-9_.]*$"]: #Text} @keys("letters, digits, _ and ., and starts with a letter or _")
	// Login roles.
	roles?: {[#SQLName]: #Role} @keys("up to 63 letters, digits, _ and -, and does not start with -")
	// Databases.
	databases?: {[#SQLName]: #Database} @keys("up to 63 letters, digits, _ and -, and does not start with -")
}

// A login role.
#Role: {
	// Its password. One is generated when this is absent.
	password?: #Text
	// Whether it may create databases.
	createdb: *false | bool
	// Whether it is a superuser.
	superuser: *false | bool
}

// A database.
#Database: {
	// The role that owns it. The default is the cluster's user.
	owner?: #SQLName @expect("the name of a role")
	// Extensions to create in it.
	extensions?: [...#SQLName] @each("the name of an extension")
	// SQL files, dumps, shell scripts or folders of them, relative to this file, run once when the database is created.
	init?: [...#NonEmpty]
}

// An isolated Paseo daemon.
#DevDaemon: {
	#Resource

	// Its port. With auto, one from 7800 to 7899.
	port: *"auto" | #Port @expect("a number from 1024 to 65535, auto or {prefer: NUMBER}")
	// A folder to open as a workspace.
	workspace?: #NonEmpty
	// Plugin folders to install, and to reload when their files change.
	plugins?: [...#NonEmpty]
	// Whether to install the scripted agent.
	fake_agent: *false | bool
	// Whether to keep its home folder when it stops.
	keep_home: *false | bool
}

// An entry of a pipeline: a step, or a group of steps.
#Stage: {
	#Step

	// Steps that run together.
	parallel?: [...#Step]
}

// A command (run) or a built-in (uses).
#Step: {
	// Its name, in output and on the command line. A built-in's default is uses.
	name?: #NonEmpty
	// A string runs under /bin/sh -c. A list runs without a shell.
	run?: #Command @expect("a shell string, or a list of a program and its arguments")
	// The built-in to run.
	uses?: or([for builtin, _ in #With {builtin}])
	// The options of the built-in.
	with?: {...} @chosenBy(uses,#With)
	if uses != _|_ {with?: #With[uses]}

	// Its working directory, relative to this file.
	dir: *"." | #NonEmpty
	#Environment

	// Resources or applications to bring up for it.
	needs?: [...#NonEmpty]
	// Globs. It is skipped while these files are as when it last passed.
	inputs?: [...#NonEmpty]
	// How long it may run.
	timeout?: #Duration @expect("a duration such as 500ms, 10s or 1m30s")
	// When true it needs a confirmation, or --yes.
	public: *false | bool
}

// The built-in steps, each with its options.
#With: {
	// Runs the check pipeline.
	check: {}
	// Writes the new version.
	version: {
		// The files that hold the version.
		files?: [...#NonEmpty]
	}
	// Adds the release to the changelog.
	changelog: {}
	// Commits and tags.
	"git/tag": {}
	// Pushes the commit and the tag.
	"git/push": {}
	// Waits until npm serves the new version of a package that is not private.
	"npm/wait": {}
	// Creates a GitHub release.
	"github/release": {
		// Globs of the files to attach.
		assets?: [...#NonEmpty]
	}
	// Writes a minisign signature beside each file.
	"minisign/sign": {
		// Globs of the files to sign.
		files!: [...#NonEmpty]
		// The file of the secret key. The default is ~/.minisign/minisign.key.
		secret_key?: #NonEmpty
		// The file of the public key that users have. The secret key must belong to it.
		public_key?: #NonEmpty
	}
	// Writes a Homebrew formula that installs the release's archives.
	"homebrew/formula": {
		// The file to write, such as dist/shop.rb. The formula is named after it.
		output!: #NonEmpty
		// Globs of the archives, each with its system and architecture in its name.
		archives!: [...#NonEmpty]
		// One line that says what it is.
		description?: #NonEmpty
		// Its web page. The default is that of the repository.
		homepage?: #NonEmpty
		// Its licence, as an SPDX identifier.
		license?: #NonEmpty
		// The URL of the folder that serves the archives. The default is that of the GitHub release.
		url?: #NonEmpty
		// Lines of Ruby that install it. The default installs the program of the formula's name.
		install?: [...#NonEmpty]
	}
	// Checks a Paseo plugin.
	"ppd/check": {
		// The plugin's folder.
		dir?: #NonEmpty
	}
	// Checks a Paseo plugin against the rules of the registry.
	"ppd/precheck": {
		// The plugin's folder.
		dir?: #NonEmpty
	}
}

// Exactly this port, any free one (auto), or this one if it is free (prefer).
#Port: #PortNumber | "auto" | {
	// The port to lease if it is free.
	prefer!: #PortNumber @expect("a number from 1 to 65535")
}

// A shell string, or a program and its arguments.
#Command: #NonEmpty | [#Text, ...#Text]

// Any scalar, taken as it is typed: 1.10 and 0755 keep their digits.
#Text: string | number | bool

#NonEmpty:   string & !=""
#PortNumber: int & >=1 & <=65535
#Name:       =~"^[A-Za-z0-9][A-Za-z0-9_-]*$"
#SQLName:    =~"^[A-Za-z0-9_][A-Za-z0-9_-]{0,62}$"
#Scheme: =~"^[a-z][a-z0-9+.-]*$"

#Variable: =~"^[A-Za-z_][A-Za-z0-9_.-]*$"
#Duration:   =~"^(0|([0-9]+(\\.[0-9]+)?(ms|s|m|h))+)$"
#Signal:     =~"^(SIG)?(TERM|INT|HUP|QUIT|KILL|USR1|USR2|ABRT|WINCH)$"
