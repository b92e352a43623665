/* From the failure of Deposits back to both writes of the balance, and a line further. tests/dap-client runs it. */
const assert = require("node:assert/strict");
const {spawn} = require("node:child_process");
const {DebugClient} = require("@vscode/debugadapter-testsupport");

const adapter = spawn(process.env.REPRISE, ["debug", "lost", "--dap"], {stdio: ["pipe", "pipe", "inherit"]});
const client = new DebugClient("", "", "reprise");
client.defaultTimeout = 60000;
client.connect(adapter.stdout, adapter.stdin);

async function stopAfter(request) {
    const [{body: stopped}] = await Promise.all([client.waitForEvent("stopped"), request()]);
    const {threadId, reason} = stopped;
    const [frame] = (await client.stackTraceRequest({threadId})).body.stackFrames;
    const {name} = (await client.threadsRequest()).body.threads.find(({id}) => id === threadId);
    const [{variablesReference}] = (await client.scopesRequest({frameId: frame.id})).body.scopes;
    const {variables} = (await client.variablesRequest({variablesReference})).body;
    const place = `${reason} in ${name} at ${frame.source.name}:${frame.line}`;
    console.log(place);
    return {threadId, place, locals: Object.fromEntries(variables.map(each => [each.name, each]))};
}

async function main() {
    assert.ok((await client.initializeRequest()).body.supportsStepBack);
    await client.launchRequest({});
    const failure = await stopAfter(() => client.configurationDoneRequest());
    assert.equal(failure.place, "exception in main at Deposits.java:21");
    const {variablesReference} = failure.locals.account;
    const {dataId} = (await client.dataBreakpointInfoRequest({variablesReference, name: "balance"})).body;
    await client.setDataBreakpointsRequest({breakpoints: [{dataId}]});

    const last = await stopAfter(() => client.reverseContinueRequest({threadId: failure.threadId}));
    assert.equal(last.place, "data breakpoint in alice at Deposits.java:8");
    assert.equal(last.locals.before.value, "0");
    const lost = await stopAfter(() => client.reverseContinueRequest({threadId: last.threadId}));
    assert.equal(lost.place, "data breakpoint in bob at Deposits.java:8");
    await stopAfter(() => client.stepBackRequest({threadId: lost.threadId}));
    const read = await stopAfter(() => client.stepBackRequest({threadId: lost.threadId}));
    assert.equal(read.place, "step in bob at Deposits.java:7");
    await client.disconnectRequest();
}

main().catch(error => {
    console.error(error);
    adapter.kill();
    process.exit(1);
});
