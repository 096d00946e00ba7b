// The shapes of the page's data, as `html/mod.rs` and the `events` crate serialize them.

/**
 * @typedef {"passed" | "failed" | "diverged" | "error" | "skipped"} Verdict
 * @typedef {number | "left out"} Kept A record's place, or that there was no room for it.
 * @typedef {[string, number, Verdict, number, number, number, number | null, Kept, Kept | null]} Row
 * @typedef {{text: string, place: [string, number] | null}} Reason
 * @typedef {{name: string, first: number, count: number, of: number}} Series
 * @typedef {{reached: number, of: number}} Reached
 * @typedef {{path: string, statements: Reached, branches: Reached, paragraphs: Reached}} Covered
 * @typedef {{path: string, line: number, paragraph: string, text: string}} Place
 */

/**
 * @typedef {object} Index
 * @property {Row[]} tests
 * @property {string[]} suites
 * @property {Reason[]} reasons
 * @property {Series[]} series
 * @property {[string, Finding][]} run_errors
 * @property {(Covered & {name: string})[]} programs
 * @property {string[]} uncounted
 * @property {(Covered & {record: Kept})[]} files
 * @property {{programs: {total: Work, paragraphs: Work[]}[]} | null} profile
 * @property {number} seconds
 */

/**
 * @typedef {object} Totals
 * @property {[[string, number], [string, number]][]} warnings Each line, its text and its tests.
 * @property {number} calls
 * @property {number} assertions
 * @property {string[]} executed
 * @property {string[]} played
 * @property {string[]} not_compared
 * @property {number} with_effects
 * @property {number} with_accepted_gaps
 * @property {number} with_accepted_changes
 */

/**
 * @typedef {object} Test
 * @property {number} number Its place in the run, from 1.
 * @property {string} name
 * @property {string} suite
 * @property {Verdict} verdict
 * @property {number} seconds
 * @property {number} calls
 * @property {number} assertions
 * @property {Reason | null} reason
 * @property {Kept} detail
 * @property {Kept | null} timeline
 * @property {Series | null} series
 */

/**
 * @typedef {object} Detail
 * @property {Finding[]} findings
 * @property {number} findings_left_out
 * @property {string[]} what_ifs
 * @property {string[]} remarks
 * @property {Finding[]} warnings
 * @property {string[]} output
 * @property {string[]} executed
 * @property {string[]} played
 * @property {string[]} not_compared
 * @property {string[]} accepted_gaps
 * @property {boolean} has_accepted_changes
 * @property {[string, string][]} inputs
 * @property {string | null} rerun
 */

/**
 * @typedef {object} Finding
 * @property {"failure" | "divergence" | "gap" | "effect" | "unjudged_effect" | "error"} kind
 * @property {string} headline
 * @property {Place | null} location
 * @property {string[]} details
 * @property {Difference[]} differences
 * @property {LastWrite[]} last_writes
 * @property {{what: string, location: Place | null}[]} stack
 */

/**
 * @typedef {{field: string, picture: string, recorded: string, now: string}} Difference
 * @typedef {{field: string, by: string, location: Place | null}} LastWrite
 * @typedef {{steps: Step[], steps_left_out: number}} Timeline
 * @typedef {{name: string, is_output: boolean, fields: Field[], fields_left_out: number}} Argument
 * @typedef {{by: string, location: Place | null, before: string, after: string}} Change
 * @typedef {{spans: Span[], cursor: [number, number] | null}} Screen
 */

/**
 * @typedef {object} Step
 * @property {"call" | "executed" | "played" | "missing" | "clause"} kind
 * @property {number} depth
 * @property {string} family
 * @property {string} title
 * @property {Place | null} location
 * @property {string} answered_by
 * @property {string} response
 * @property {Argument[]} arguments
 * @property {Screen | null} screen
 * @property {string} why_no_screen
 * @property {number[]} findings
 * @property {number} left_out_before
 */

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {string} picture
 * @property {string | null} recorded
 * @property {string} actual
 * @property {boolean} differs
 * @property {Change[]} changes
 */

/**
 * @typedef {object} Span
 * @property {number} row
 * @property {number} column
 * @property {string} text
 * @property {string} colour
 * @property {boolean} is_input
 * @property {boolean} is_bright
 * @property {boolean} is_reversed
 * @property {boolean} is_underlined
 */

/**
 * @typedef {{line: number, hits: number[], tests: number[], tests_left_out: number}} Line
 * @typedef {{line: number, decision: number, label: string, hits: number}} Branch
 * @typedef {{name: string, line: number, hits: number}} Paragraph
 * @typedef {{path: string, text: string, lines: Line[], branches: Branch[], paragraphs: Paragraph[]}} Source
 */

/**
 * @typedef {object} Work
 * @property {string} name
 * @property {string} path
 * @property {number} line
 * @property {number} entered
 * @property {number} statements
 * @property {number} calls
 * @property {number} time_ns
 * @property {number} peak_storage
 */

/**
 * @typedef {Node | string | false | null | undefined} Child
 * @typedef {Child | Child[]} Content
 * @typedef {{tab: string, title: string, side?: HTMLElement, content: Child[]}} View
 */

export {};
