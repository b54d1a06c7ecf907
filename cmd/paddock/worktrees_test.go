package main

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
)

const storeInWorktrees = withStore + "worktrees: {}\n"

func TestAWorktreeGetsACopyWhereverItLies(t *testing.T) {
	layouts := map[string]func(w *world) (main, linked *world){
		"beside": func(w *world) (*world, *world) { return w, inGit(w).addWorktree("feature") },
		"nested": func(w *world) (*world, *world) { return w, inGit(w).addWorktree("project/.trees/feature") },
		"bare": func(w *world) (*world, *world) {
			inGit(w).runGit("clone", "-q", "--bare", ".", "../bare.git")
			return w.in("bare.git").addWorktree("main"), w.in("bare.git").addWorktree("feature")
		},
		"subfolder": func(w *world) (*world, *world) {
			main := w.movedTo("repo/apps/shop")
			inGit(w.in("repo")).addWorktree("feature")
			return main, w.in("feature/apps/shop")
		},
	}
	for name, lay := range layouts {
		t.Run(name, func(t *testing.T) {
			var linked sync.Map
			prepare := func(w *world) *world {
				main, feature := lay(w)
				linked.Store(main, feature)
				return main
			}
			runningAndStopped(t, storeInWorktrees, prepare, func(t *testing.T, main *world) {
				stored, _ := linked.Load(main)
				feature, before := stored.(*world), main.pid("store")
				contains(t, feature.try("diff").all(), "gets a copy of the main checkout's data")
				feature.run("up", "-d")
				equal(t, "its rows", feature.rows(), "mine")
				feature.setRows("the branch's")
				equal(t, "the main checkout's rows", main.rows(), "mine")
				equal(t, "the main checkout's pid", main.pid("store"), before)
				feature.wantNoDiff()
			})
		})
	}
}

func TestAWorktreeStartsEmptyAndSaysWhy(t *testing.T) {
	main := inGit(newWorld(t, storeInWorktrees))
	early := main.addWorktree("early")
	contains(t, early.run("up", "-d").stderr, "starts empty, since the main checkout has never run")
	equal(t, "its rows", early.rows(), "new")

	main.run("up", "-d")
	main.setRows("mine")
	late := main.addWorktree("late")
	late.edit(`copy: cp "$SOURCE_DATA_DIR/rows" "$DATA_DIR"`, "")
	contains(t, late.run("up", "-d").stderr, "starts empty, since the main checkout's is running, and it has no `copy`")
	contains(t, late.exits(1, "pull", "--yes").stderr, "store is left as it is")
	equal(t, "its rows", late.rows(), "new")
}

func TestWithoutTheKeyAWorktreeTakesNothing(t *testing.T) {
	main := inGit(newWorld(t, withStore+"env_file: {path: .env, required: false}"))
	main.write(".env", "FROM=main")
	main.run("up", "-d")
	main.setRows("mine")
	feature := main.addWorktree("feature")
	feature.run("up", "-d")
	equal(t, "its rows", feature.rows(), "new")
	equal(t, "the variable", feature.variable("store", "FROM"), "<unset>")
	feature.exits(3, "pull", "--yes")

	contains(t, main.exits(3, "down", "--all", "--delete-data").stderr, "deletes no data")
	contains(t, main.run("down", "--all").stdout, main.dir+": store", feature.dir+": store")
	equal(t, "the servers", len(main.processes("fixture serve")), 0)
}

func TestAWorktreeBorrowsIgnoredFiles(t *testing.T) {
	port := freePort()
	main := inGit(newWorld(t, fmt.Sprintf(`
worktrees: {}
env_file: .env
processes:
  web: {command: fixture serve, port: %d, env: {MEDIA: '${{ project.main_dir }}/media'}}
`, port)))
	main.write(".env", "KEY=main")
	main.write("paddock.override.yaml", "env: {MINE: overridden}")
	main.run("up", "-d")
	feature := main.addWorktree("feature")
	contains(t, feature.try("diff").all(), ".env is read from the main checkout", "paddock.override.yaml is read from the main checkout", "gets a leased one")
	feature.run("up", "-d")
	for name, want := range map[string]string{"KEY": "main", "MINE": "overridden", "MEDIA": main.path("media")} {
		equal(t, name, feature.variable("web", name), want)
	}

	main.write(".env", fmt.Sprintf("API_URL=http://localhost:%d/v1", port))
	contains(t, feature.exits(1, "up", "-d").stderr, "API_URL in the main checkout's .env holds port")
	feature.write(".env", "KEY=own")
	main.write("paddock.override.yaml", fmt.Sprintf("env: {API_PORT: %d}", port))
	contains(t, feature.exits(1, "up", "-d").stderr, "API_PORT in the main checkout's override file holds port")
	feature.write("paddock.override.yaml", "")
	feature.run("up", "-d")
	equal(t, "its own file's value", feature.variable("web", "KEY"), "own")
}

func TestPullKeepsWhatItReplaces(t *testing.T) {
	main := inGit(newWorld(t, withStore+`  migrate: {command: echo ran >> runs, once: true, needs: [store]}
worktrees: {}`))
	main.run("up", "-d")
	feature := main.addWorktree("feature")
	feature.run("up", "-d")
	main.setRows("later")
	feature.setRows("the branch's")
	contains(t, main.exits(3, "pull", "--yes").stderr, "no linked worktree")
	feature.exits(3, "pull")
	equal(t, "its rows, unconfirmed", feature.rows(), "the branch's")

	feature.run("pull", "--yes")
	equal(t, "its rows", feature.rows(), "later")
	equal(t, "its job's runs", feature.read("runs"), "ran\nran\n")
	feature.wantNoDiff()
	kept, err := os.ReadFile(main.stateFiles("data/feature-*/store/replaced-*/rows")[0])
	must(t, err)
	equal(t, "what was replaced", string(kept), "the branch's\n")
	contains(t, main.run("prune", "--data", "--yes").stderr, "replaced-")
	equal(t, "its rows after prune", feature.rows(), "later")
	equal(t, "what waits", feature.checkouts()[1].WaitingBytes, 0)
}

func TestARemovedWorktreeStopsAndItsDataWaits(t *testing.T) {
	main := inGit(newWorld(t, storeInWorktrees))
	main.run("up", "-d")
	removed, deleted, moved := main.addWorktree("removed"), main.addWorktree("deleted"), main.addWorktree("moved")
	for _, w := range []*world{removed, deleted, moved} {
		w.run("up", "-d")
	}
	stays := moved.pid("store")
	main.runGit("worktree", "move", moved.dir, moved.dir+"-on")
	main.runGit("worktree", "remove", removed.dir)
	must(t, os.RemoveAll(deleted.dir))
	main.eventually("the two have stopped", func() bool { return len(main.processes("fixture serve")) == 2 })
	equal(t, "the moved one's pid", main.in("moved-on").pid("store"), stays)

	var waiting []string
	for _, row := range main.checkouts() {
		if row.WaitingBytes > 0 && row.Project.Checkout.Removed {
			waiting = append(waiting, row.Project.Checkout.Branch)
		}
	}
	equal(t, "whose data waits", fmt.Sprint(waiting), "[deleted removed]")
	contains(t, main.try("doctor").all(), "prune --data")
	main.run("prune", "--data", "--yes")
	equal(t, "the checkouts that are left", len(main.checkouts()), 2)
}

func TestPresetsAreCopiedWhileTheyRun(t *testing.T) {
	t.Parallel()
	for name, trial := range presetTrials {
		if name == "memcached" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			main := newPresetWorld(t, name)
			main.write("paddock.yaml", main.read("paddock.yaml")+"worktrees: {}\n")
			main.commitAll()
			main.run("up", "-d")
			main.asClient(trial.write)
			feature := main.addWorktree("feature")
			feature.run("up", "-d")
			contains(t, feature.asClient(trial.read), "kept")
			feature.asClient(strings.ReplaceAll(trial.write, "kept", "spoilt"))
			lacks(t, main.asClient(trial.read), "spoilt")
			feature.wantNoDiff()
		})
	}
}

func TestInitTurnsWorktreesOnInGit(t *testing.T) {
	w := inGit(newWorld(t, ""))
	w.write("Procfile", "web: sleep 600\n")
	w.run("init", "--force")
	contains(t, w.read("paddock.yaml"), "\nworktrees: {}\n")
	w.run("check", "--spec")
}

func TestDashboardGroupsCheckoutsByBranch(t *testing.T) {
	main := inGit(newWorld(t, storeInWorktrees))
	other := main.in("other")
	other.write("paddock.yaml", withStore)
	for _, w := range []*world{main, other, main.addWorktree("search"), main.addWorktree("checkout")} {
		w.run("up", "-d")
	}
	b := main.browse("/")
	b.await(".navigation", "search")
	names := `[...document.querySelectorAll(".navigation :is(b, .branch)")].map((e) => e.innerText).join(" ")`
	equal(t, "the navigation", evaluate[string](b, names), "project main checkout search other")
	b.photograph("checkouts")
}
