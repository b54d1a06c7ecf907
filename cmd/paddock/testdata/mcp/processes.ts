import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import type { Agent } from "./agent.js";

type Process = { id: string; state: string; pid: number | null; port: number; command?: string };
type Application = { application_id: string; name: string; kind: string; status: string; project: { id: string; path: string }; processes: Process[] };
type Standing = { ok: boolean; timed_out: boolean; processes: Process[]; failures: { id: string }[]; log_seq: number };
type Listener = { port: number; ownership: string; command: string; candidates: { application_id: string }[] };
type Cause = { process_id: string; state: string; exit_code: number | null; waiting: string[]; port_owners: Listener[]; error_lines: string[] };
type Diagnosis = { up: boolean; causes: Cause[] };
type Page = { lines: { message: string }[]; next_seq: number; dropped: boolean; truncated: boolean };
type Plan = { valid: boolean; diagnostics: { line: number; message: string }[]; changes: { id: string; action: string }[] };

const messages = (page: Page) => page.lines.map((line) => line.message);

/** Returns the id of the project in the working folder. */
export async function checkProjects(agent: Agent, knowsFolder: boolean): Promise<string> {
  const { applications } = await agent.call<{ applications: Application[] }>("list_applications");
  const own = applications.filter((a) => a.project.path === process.cwd());
  assert.deepEqual(own.map((a) => `${a.name} ${a.kind} ${a.status}`).sort(), [
    "broken process failed", "chatty process ready", "db postgres ready", "site application failed", "slow process stopped",
  ]);
  const twin = applications.find((a) => !own.includes(a));
  assert.equal(twin?.name, "site");
  assert.equal(new Set(applications.map((a) => a.application_id)).size, applications.length);
  if (knowsFolder) {
    assert.equal(applications[0], own[0]);
    assert.equal((await agent.call<Application>("get_application", { application_id: "site" })).project.path, process.cwd());
  } else {
    await agent.fails("get_application", { application_id: "site" }, /names no project/);
  }

  const [{ port }] = (await agent.call<Application>("get_application", { application_id: twin.application_id })).processes;
  const { ports } = await agent.call<{ ports: Listener[] }>("get_port_info", { port });
  assert.equal(ports[0].candidates[0].application_id, twin.application_id);
  await agent.fails("stop_port", { port }, /^refused: .*force: true/);
  assert.deepEqual(await agent.call("stop_port", { port, force: true }), { stopped: "site", port_released: true, remaining: [] });
  return own[0].project.id;
}

export async function checkBlockedPort(agent: Agent, project: string, port: number) {
  const api = { application_id: `${project}:site`, process_id: "api" };
  const { up, causes } = await agent.call<Diagnosis>("diagnose", { ...api, process_id: "edge" });
  assert.equal(up, false);
  assert.deepEqual(causes.map((c) => [c.process_id, c.state, c.waiting]), [["site/api", "blocked", ["site/web", "site/edge"]]]);
  assert.match(causes[0].port_owners[0].command, /-stranger/);
  assert.equal((await agent.call<Standing>("start_process", api)).failures[0].id, "site/api");

  const { ports } = await agent.call<{ ports: Listener[] }>("list_listening_ports");
  assert.equal(ports.find((listener) => listener.port === port)?.ownership, "unmanaged");
  assert.ok((await agent.call<{ port_released: boolean }>("stop_port", { port })).port_released);
  assert.ok((await agent.call<Standing>("start_process", api)).ok);
  assert.deepEqual(messages(await agent.call<Page>("read_logs", api)), ["api listens (secret)"]);
  await agent.fails("get_port_info", { port: 0 }, /not a port/);
}

export async function checkLifecycle(agent: Agent, project: string) {
  const site = { application_id: `${project}:site` };
  const web = { ...site, process_id: "site/web" };
  const look = () => agent.call<Application>("get_application", site);
  const pidsChangedBy = async (tool: string, args: Record<string, unknown>) => {
    const before = await look();
    assert.ok((await agent.call<Standing>(tool, args)).ok, tool);
    return (await look()).processes.filter((p, i) => p.pid !== before.processes[i].pid).map((p) => p.id);
  };
  const all = ["site/api", "site/web", "site/edge"];

  assert.ok((await agent.call<Standing>("wait_until_ready", site)).ok);
  assert.ok((await agent.call<Diagnosis>("diagnose", site)).up);
  assert.equal((await look()).processes[1].command, "fixture serve");
  assert.deepEqual(await pidsChangedBy("restart_process", web), ["site/web"]);
  assert.deepEqual(await pidsChangedBy("restart_application", site), all);
  assert.deepEqual(await pidsChangedBy("stop_process", web), ["site/web"]);
  assert.equal((await look()).status, "partial");
  assert.deepEqual(await pidsChangedBy("stop_application", site), ["site/api", "site/edge"]);
  assert.equal((await look()).status, "stopped");
  assert.deepEqual(await pidsChangedBy("start_application", site), all);
  assert.equal((await look()).status, "ready");

  await agent.fails("stop_process", { ...site, process_id: "" }, /is empty/);
  await agent.fails("stop_process", { ...site, process_id: "db" }, /has no process/);
  await agent.fails("stop_application", { application_id: `${project}:` }, /has no application/);
  await agent.fails("start_process", { ...web, command: "true" }, /command/);
}

export async function checkFailures(agent: Agent, project: string) {
  const [crash] = (await agent.call<Diagnosis>("diagnose", { application_id: `${project}:broken` })).causes;
  assert.deepEqual([crash.exit_code, crash.error_lines], [7, ["no such module"]]);

  const slow = { application_id: `${project}:slow` };
  const start = await agent.call<Standing>("start_application", { ...slow, timeout_ms: 200 });
  assert.deepEqual([start.ok, start.timed_out, start.processes[0].id], [false, true, "slow"]);
  assert.deepEqual((await agent.call<Diagnosis>("diagnose", slow)).causes.map((c) => c.state), ["starting"]);
}

export async function checkLogs(agent: Agent, project: string) {
  const chatty = { application_id: `${project}:chatty` };
  const { log_seq } = await agent.call<Standing>("restart_application", chatty);
  const lines: string[] = [];
  let page: Page = { lines: [], next_seq: log_seq, dropped: false, truncated: true };
  while (page.truncated) {
    page = await agent.call<Page>("read_logs", { ...chatty, since_seq: page.next_seq, limit: 200 });
    assert.equal(page.dropped, false);
    lines.push(...messages(page));
  }
  assert.equal(lines.shift(), "[paddock] restarting: restart requested");
  assert.deepEqual(lines.slice(0, 300), Array.from({ length: 300 }, (_, i) => `${i + 1}`));
  assert.equal(lines.length, 340);
  assert.match(lines[339], /3000 more bytes cut/);
  assert.deepEqual(await agent.call("read_logs", { ...chatty, since_seq: page.next_seq }), { ...page, lines: [] });

  const tail = await agent.call<Page>("read_logs", { ...chatty, limit: 5000 });
  assert.deepEqual([tail.next_seq, tail.truncated], [page.next_seq, true]);
  assert.deepEqual(messages(await agent.call<Page>("read_logs", { ...chatty, match: "^29.$", limit: 2 })), ["298", "299"]);
  await agent.fails("read_logs", { ...chatty, stream: "both" }, /not a stream/);
  await agent.fails("read_logs", { ...chatty, limit: -1 }, /limit/);
}

export async function checkEditedFile(agent: Agent, project: string) {
  const text = readFileSync("paddock.yaml", "utf8");
  writeFileSync("paddock.yaml", text.replace("echo api listens", "touch edited; echo api listens").replace("API_TOKEN:", "KEY: file-token-1, API_TOKEN:"));
  const apiActions = async () =>
    (await agent.call<Plan>("diff", { project_id: project })).changes.filter((c) => c.id === "site/api").map((c) => c.action);
  assert.deepEqual(await apiActions(), ["restart"]);
  assert.ok((await agent.call<Standing>("restart_application", { application_id: `${project}:site` })).ok);
  assert.deepEqual(await apiActions(), ["restart"]);

  writeFileSync("paddock.yaml", text.replace("password: role-password-1", "pasword: role-password-1"));
  const plan = await agent.call<Plan>("diff", { project_id: project });
  assert.deepEqual([plan.valid, plan.diagnostics[0].line], [false, 4]);
  assert.match(plan.diagnostics[0].message, /pasword/);
}
