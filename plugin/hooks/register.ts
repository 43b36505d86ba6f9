// A messenger between Claude Code and Plimsoll. What the data means is decided in Rust.

import type { EngineInterface, Register, RenderInput } from 'claude-code'

type Engine = EngineInterface
type RowInput = RenderInput<'AgentRow'>
/** One run of the program, with the text of each row by its agent's id. */
type Batch = { key: string; rows: Promise<Map<string, string>>; drawnAt?: number; hasFailed?: boolean }

/** Plimsoll hides the facts once three reports are overdue. */
const REPORT_EVERY_MS = 5000
/** Claude Code asks for each row by itself. Those that it asks for within this time share a process. */
const BURST_MS = 500
/** Measuring the context takes tens of milliseconds, so without a cause it is done less often. */
const MEASURE_EVERY_MS = 30000
const DRAW_TIMEOUT_MS = 2000

const HOW_TO_GET_IT =
  'The plimsoll program was not found. Get it as the README of Plimsoll’s repository says, run `plimsoll install`, and start a new session.'

let program: string | undefined
let measured: { key: string; context: object } | undefined
let reporting: Promise<void> = Promise.resolve()
let batch: Batch | undefined
let hasActiveRows = false

export const register: Register = on => {
  on('session.start', async ($, e, next) => {
    if (e.surface === 'terminal') await start($)
    return next(e)
  })
  on('session.end', async ($, e, next) => {
    if (e.reason === 'unload') await $.env.set('PLIMSOLL_PLUGIN_REPORT', undefined)
    // After `/clear` or `/resume` the process goes on, as another session.
    else $.clock.after(200, () => report($, true))
    return next(e)
  })
  on('state.set', { plugin: 'engine', key: 'mode' }, ($, e, next) => (report($, false), next(e)))
  on('state.set', { plugin: 'engine', key: 'servers' }, ($, e, next) => (report($, true), next(e)))
  on('session.measure', ($, e, next) => (report($, false), next(e)))
  // Either may change the theme, the model or the point of compaction. Neither is read.
  on('config.set', ($, e, next) => next(e).finally(() => startAfresh($)))
  on('command.run', ($, e, next) => next(e).finally(() => startAfresh($)))

  on('ui.render', { component: 'AgentRow' }, async ($, e, next) => {
    if (!program || e.surface !== 'terminal') return next(e)
    const body = (await rowsFor($, e)).get(e.props.id)
    return next(body ? { ...e, props: { ...e.props, body } } : e)
  })
}

async function start($: Engine) {
  const installed = await $.fs.read(`${$.plugin.root}/installed.json`).then(JSON.parse).catch(() => {})
  program = await findProgram($, installed?.program)
  if (!program) return $.ui.log(HOW_TO_GET_IT)
  if (program === installed?.program) followUpgrade($, program, installed.stamp).catch(() => {})
  report($, true)
  $.clock.every(REPORT_EVERY_MS, () => {
    report($, false)
    // A row whose tokens stand still is not asked for again, but its time goes on.
    if (hasActiveRows) $.ui.invalidate('ui.render')
    hasActiveRows = false
  })
}

function startAfresh($: Engine) {
  report($, true)
  if (!batch) return
  batch = undefined
  reporting = reporting.then(() => $.ui.invalidate('ui.render')).catch(() => {})
}

/** A program that has changed since it wrote these files writes them again. */
async function followUpgrade($: Engine, path: string, stamp: unknown) {
  const { size, mtimeMs } = await $.fs.stat(path)
  if (JSON.stringify([size, Math.floor(mtimeMs / 1000)]) === JSON.stringify(stamp)) return
  await $.process.run([path, 'install', '--renew-plugin'])
}

/** By its whole path: a bare name could find a file of the open project. */
async function findProgram($: Engine, installed: string | undefined) {
  const isWindows = (await $.session.info()).platform === 'windows'
  const home = isWindows ? await $.env.get('USERPROFILE') : await $.env.get('HOME')
  const data = (await $.env.get('XDG_DATA_HOME')) || `${home}/.local/share`
  const onPath = ((await $.env.get('PATH')) ?? '').split(isWindows ? ';' : ':')
  const folders = [`${data}/plimsoll/bin`, ...onPath, `${home}/.cargo/bin`]
  const usual = folders.map(folder => `${folder}/plimsoll${isWindows ? '.exe' : ''}`)
  for (const path of [installed ?? '', ...usual].filter(path => /^([a-z]:)?[\\/]/i.test(path))) {
    if (await $.fs.exists(path).catch(() => false)) return path
  }
}

/** One at a time, so that an older report never follows a newer. No hook waits for it. */
function report($: Engine, measuresAgain: boolean) {
  if (program) reporting = reporting.then(() => send($, measuresAgain)).catch(() => {})
}

/** The status line's command inherits the variable, so no process or file is needed. */
async function send($: Engine, measuresAgain: boolean) {
  const sessionId = await $.session.id()
  const { tokens, window } = (await $.session.usage()).context
  const time = await $.clock.now()
  const key = JSON.stringify([sessionId, tokens, window, Math.floor(time / MEASURE_EVERY_MS)])
  if (measuresAgain || measured?.key !== key) measured = { key, context: await measure($) }
  const servers = (await $.state.get({ plugin: 'engine', key: 'servers' })).value
  const facts = {
    sessionId,
    time,
    mode: (await $.state.get({ plugin: 'engine', key: 'mode' })).value,
    theme: (await $.config.list()).find(row => row.key === 'theme')?.value,
    servers: servers?.map(({ name, state }) => ({ name, state })),
    context: measured.context,
  }
  await $.env.set('PLIMSOLL_PLUGIN_REPORT', JSON.stringify(facts))
}

/** A summary is estimated locally, where a full breakdown would make requests. */
async function measure($: Engine) {
  const { tokens, window, breakdown } = (await $.session.usage({ breakdown: 'summary' })).context
  return {
    responseTokens: tokens,
    modelWindow: window,
    totalTokens: breakdown?.totalTokens,
    window: breakdown?.rawMaxTokens,
    compactsAt: breakdown?.autoCompactThreshold,
    categories: breakdown?.categories.map(({ id, kind, tokens }) => ({ id, kind, tokens })),
    memoryFiles: breakdown?.memoryFiles.length,
    skills: breakdown?.skills?.totalSkills,
  }
}

async function rowsFor($: Engine, e: RowInput) {
  const agents = (await $.agent.list()).filter(agent => agent.hasRow)
  const now = await $.clock.now()
  const key = JSON.stringify([e.props.columns, agents.map(agent => [agent.id, agent.status])])
  hasActiveRows = agents.some(agent => ['pending', 'running', 'waiting'].includes(agent.status))
  // Rows at rest stay as they were drawn, so that an idle session starts no process.
  const isOutdated = (hasActiveRows || batch?.hasFailed) && now - (batch?.drawnAt ?? now) > BURST_MS
  if (batch?.key === key && !isOutdated) return batch.rows

  const own: Batch = { key, rows: draw($, agents, e.props.columns) }
  batch = own
  const rows = await own.rows
  own.drawnAt = await $.clock.now()
  own.hasFailed = rows.size === 0
  // The columns may have moved in the rows that were not asked for.
  if (agents.length > 1) $.ui.invalidate('ui.render')
  return rows
}

/** Whatever goes wrong, there are no rows, and Claude Code draws its own. */
async function draw($: Engine, agents: object[], columns: number | undefined) {
  try {
    const workspace = { project_dir: await $.session.root() }
    const input = { session_id: await $.session.id(), workspace, columns, agents }
    const options = { stdin: JSON.stringify(input), timeoutMs: DRAW_TIMEOUT_MS }
    const { exitCode, stdout } = await $.process.run([program!, 'subagents'], options)
    const rows = stdout.split('\n').filter(line => line && exitCode === 0).map(line => JSON.parse(line))
    return new Map<string, string>(rows.map(row => [row.id, String(row.content ?? '')]))
  } catch {
    return new Map<string, string>()
  }
}
