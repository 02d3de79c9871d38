// What a request calls itself, where one address serves many operations. Nothing else of its body is passed on.

export interface SentRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  postData?: string;
}

const NAMING_FIELD =
  /^(?:_?(?:action|method)|op|operation(?:name)?|cmd|command|do|intent|x-http-method(?:-override)?)$/i;
const NAME = /^[a-z][\w./:-]{0,79}$/i;
// The name of a GraphQL mutation, and its first field or that field's alias.
const MUTATION = /(?:^|[\s}])mutation\b\s*(\w*)[^{]{0,2000}\{\s*(\w+)(?:\s*:\s*(\w+))?/;
const QUERY = /^\s*(?:query\b|fragment\b|\{)/;
const MOST_OPERATIONS = 50;

type Fields = [name: string, value: unknown][];

/** A body holds one set of fields, or a batch of them. */
async function fieldsOf({ headers, postData = "" }: SentRequest): Promise<Fields[]> {
  if (/^\s*[[{]/.test(postData)) return [JSON.parse(postData)].flat().map((call) => Object.entries(call ?? {}));
  return [[...(await new Response(postData, { headers }).formData())]];
}

function namesIn(fields: Fields): string[] {
  const query = fields.find(([name]) => name === "query")?.[1];
  if (typeof query === "string") {
    const mutation = MUTATION.exec(query);
    if (mutation) return ["mutation", ...mutation.slice(1).filter(Boolean)];
    if (QUERY.test(query)) return [];
  }
  return fields.flatMap(([name, value]) => (NAMING_FIELD.test(name) && NAME.test(String(value)) ? String(value) : []));
}

export async function operationsOf(request: SentRequest): Promise<string[]> {
  const body = await fieldsOf(request).catch(() => []);
  const all: Fields[] = [Object.entries(request.headers), [...new URL(request.url).searchParams], ...body];
  return [...new Set(all.flatMap(namesIn))].slice(0, MOST_OPERATIONS);
}
