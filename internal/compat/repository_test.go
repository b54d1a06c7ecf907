package compat

// beginRepository commits the project's folder as version 1.2.3, and pushes it to an origin beside it.
func (u *user) beginRepository() {
	need(u.t, "git")
	u.env = append(u.env, "GIT_CONFIG_NOSYSTEM=1")
	u.write("../home/.gitconfig", "[user]\nname = A\nemail = a@example.com\n")
	u.shell(`git init -q --template= --bare -b main ../origin.git; git init -q --template= -b main; git remote add origin ../origin.git
		git add .; git commit -qm Begin; git tag v1.2.3; git commit -q --allow-empty -m 'Add a cart'; git push -q origin main v1.2.3`)
}

const stepsFile = `
check:
  - {name: lint, run: echo fine, inputs: [package.json]}
  - {name: test, run: "test ! -e ../failing"}
  - {name: last, run: "true"}
release:
  - uses: version
  - uses: changelog
  - uses: git/tag
  - {name: build, run: "test ! -e ../failing"}
  - uses: git/push
`

// surveySteps runs `check` and `release`, with steps that pass and steps that fail.
func surveySteps(u *user) {
	u.write("paddock.yaml", stepsFile)
	u.write("package.json", `{"name": "shop", "version": "1.2.3", "private": true}`)
	u.beginRepository()

	u.situation = "when a step fails"
	u.write("../failing", "")
	u.json("check", "--fail-fast")
	u.json("release", "minor", "--yes")
	u.run("release major --yes")
	u.json("release --abort", "--yes")

	u.situation = "when every step passes"
	u.shell("rm ../failing")
	u.json("check")
	u.run("check no-such-step")
	u.json("release --dry-run", "minor")
	u.run("release minor")
	// The real programs would call GitHub and the npm registry.
	u.install("gh", "true")
	u.install("npm", "true")
	u.json("ppd release --dry-run", "minor")
	u.json("release", "minor", "--yes")

	u.situation = "with a mistake in the file"
	u.edit("run: echo", "rnu: echo")
	u.json("check")

	u.situation = "with changes that are not committed"
	u.edit("rnu: echo", "run: printf")
	u.json("release --dry-run", "minor")
}

// surveyReview compares an edited file with the one on the main branch.
func surveyReview(u *user) {
	u.writeStack()
	u.beginRepository()
	u.json("diff --base main")
	u.run("diff --base main --exit-code")
	u.run("diff --base no-such-branch")

	u.editStack()
	u.edit("env: {MODE: dev}", "name: shop\nenv: {MODE: dev}\npostgres: {db: {}}\ndev_daemons: {paseo: {}}\ncheck: [{name: test, run: make}]")
	u.json("diff --base main")
	u.run("diff --base main --exit-code")
	u.run("diff --base main --format markdown")
}
