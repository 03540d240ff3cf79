// Arguments on their way into the module, and JSON on its way out. Nothing changes in silence.

/** The string itself. The module would replace half a surrogate pair, and misread any other type. */
export function text(value: unknown, what: string): string {
  if (typeof value !== "string") throw new TypeError(`${what} must be a string, not ${kindOf(value)}`);
  if (!value.isWellFormed()) throw new TypeError(`${what} holds half of a surrogate pair`);
  return value;
}

export function optionalText(value: unknown, what: string): string | undefined {
  return value === undefined ? undefined : text(value, what);
}

/** JSON text. It refuses what `JSON.stringify` would write as `null` or `{}`, or leave out. */
export function toJson(value: unknown, what: string): string {
  if (value === undefined) throw new TypeError(`${what} must be given`);
  return JSON.stringify(value, function (this: unknown, key: string, member: unknown) {
    if (isJson(member) || (member === undefined && !Array.isArray(this))) return member;
    throw new TypeError(`${what}: JSON cannot hold ${kindOf(member)}${key && `, at ${JSON.stringify(key)}`}`);
  });
}

/** JSON text as it is, or a value written as JSON. */
export function jsonText(value: object | string, what: string): string {
  return typeof value === "string" ? text(value, what) : toJson(value, what);
}

/** Reads JSON in which `null` means that a member is absent. */
export function withoutNulls<T>(json: string): T {
  return dropNulls(JSON.parse(json)) as T;
}

/** Removes each member that is `null`, at any depth. A reviver would take several times as long. */
export function dropNulls(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value ?? undefined;
  const members = value as Record<string, unknown>;
  for (const key in members) {
    if (dropNulls(members[key]) === undefined) delete members[key];
  }
  return members;
}

/** Refuses an option that would be ignored, as a misspelled one would. */
export function refuseOthers(others: object): void {
  const [name] = Object.keys(others);
  if (name !== undefined) throw new TypeError(`there is no option ${JSON.stringify(name)}`);
}

/** Refuses an option that came out as undefined, as an unset variable does, where that would turn a check off. */
export function refuseUndefined<Options extends object>(options: Options, ...names: (keyof Options & string)[]): void {
  const name = names.find((it) => it in options && (options[it] ?? undefined) === undefined);
  if (name !== undefined) throw new TypeError(`${name} has no value; leave it out to do without that check`);
}

function isJson(value: unknown): boolean {
  if (typeof value === "number") return Number.isFinite(value);
  return ["string", "boolean", "null", "Array", "Object"].includes(kindOf(value));
}

export function kindOf(value: unknown): string {
  if (value === null || (typeof value === "number" && !Number.isFinite(value))) return String(value);
  return typeof value === "object" ? Object.prototype.toString.call(value).slice("[object ".length, -1) : typeof value;
}
