package importer

import "testing"

func TestDotenvIsReadAsTheSourceToolDoes(t *testing.T) {
	const dev, runsDev = `{"scripts": {"dev": "vite"}}`, "processes: {dev: {command: npm run dev, stop: {target: tree}}}\n"
	const procfile, runsJob = "job: work", "processes: {job: {command: work}}\n"
	expect(t, []string{"package.json", dev, ".env", "A=p@ss$word"}, runsDev+"env_file: [{path: .env, required: false, format: node}]")
	expect(t, []string{"package.json", dev, ".env", "A=${B}/x"}, runsDev, 0)
	expect(t, []string{"Procfile", procfile, ".env", "A=p@ss$word"}, runsJob+"env_file: [{path: .env, required: false, format: foreman}]")
	expect(t, []string{"Procfile", procfile, ".env", "export A=1"}, runsJob+"env_file: [{path: .env, required: false, format: foreman}]", 0)
	expect(t, []string{"Procfile", procfile, ".env", "A=1", ".env.local", "A=2"}, runsJob, 0)
}

func TestProcessComposeValuesStayOrAreNoted(t *testing.T) {
	expect(t, []string{"process-compose.yaml", "environment: [A=ab$cd, 'B=${B}']\nprocesses: {job: {command: work, env_file: job.env}}"}, `
env: {A: ab$cd, B: "${{ env.B || '' }}"}
processes: {job: {command: work, env_file: job.env, restart: "no"}}`, 1, 2)
}
