package importer

import "testing"

func TestAProcfileGetsNoFixedPortThatAirPlayHolds(t *testing.T) {
	expect(t, []string{"Procfile", "web: serve"}, "processes: {web: {command: serve, env: {PORT: 5001}}}")
	expect(t, []string{"Procfile.dev", "web: serve", "bin/dev", "export PORT=\"${PORT:-3000}\"\nforeman start -f Procfile.dev"}, "processes: {web: {command: serve, env: {PORT: 3000}}}")
}

func TestAProcfilesServersStartBeforeItsJob(t *testing.T) {
	expect(t, []string{"Procfile", "release: migrate\ncache: redis-server --save ''\nui: cd ../ui && serve\nboth: cd ../ui && a & b"}, `
processes:
  release: {command: migrate, once: true, needs: [cache]}
  cache: {command: "redis-server --save ''"}
  ui: {command: serve, repo: ../ui, needs: [release]}
  both: {command: cd ../ui && a & b, needs: [release]}`)
}
