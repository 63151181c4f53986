import type { Content, JsonSchema, OpenApiDocument, Operation } from '@tocsin/contracts';
import { type Markup, markup, prose } from './markup';
import { REFERENCE_STYLE } from './reference-style';

interface Route extends Operation {
  readonly method: string;
  readonly path: string;
}

/** One page with no script and no outside asset, so that it works on a network with no way out. */
export function renderReference(document: OpenApiDocument): string {
  const { title, description } = document.info;
  const schemas = Object.entries(document.components.schemas);
  const routes = Object.entries(document.paths).flatMap(([path, operations]) =>
    Object.entries(operations).map(([method, operation]) => ({ ...operation, method, path })),
  );
  const problems = Object.entries(document['x-problems']).map(([code, kind]) =>
    row(markup`<code>${code}</code>`, statusOf(String(kind.status)), prose(kind.title)),
  );
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
${REFERENCE_STYLE}
</head>
<body>
<nav>
<p>Routes</p>${routes.map(({ operationId, summary }) => link(operationId, summary))}
<p>Schemas</p>${schemas.map(([name]) => link(name, name))}
<p>Errors</p>${link('problems', 'Problem codes')}
</nav>
<main>
<h1>${title}</h1>
<p>${prose(description)} This page is made from <a href="/openapi.json">openapi.json</a>.</p>
${routes.map(routeSection)}
${schemas.map(([name, schema]) => schemaSection(name, schema))}
<section id="problems"><h2>Problem codes</h2><table>${problems}</table></section>
</main>
</body>
</html>
`.text;
}

function routeSection(route: Route): Markup {
  const parameters = (route.parameters ?? []).map((parameter) =>
    row(
      nameOf(parameter.name, parameter.required),
      prose(parameter.in),
      prose(parameter.description),
    ),
  );
  const bodies = Object.values(route.requestBody?.content ?? {}).map(
    ({ schema, example }) =>
      markup`<h4>Body</h4>${typeOf(schema)}<pre>${JSON.stringify(example, null, 2)}</pre>`,
  );
  const answers = Object.entries(route.responses).map(([status, { content, description }]) =>
    row(statusOf(status), typeOfContent(content), prose(description)),
  );
  return markup`<section id="${route.operationId}">
<h2>${route.summary}</h2>
<p><span class="method">${route.method.toUpperCase()}</span><code>${route.path}</code></p>
<p>${prose(route.description)}</p>
${parameters.length === 0 ? '' : markup`<h4>Parameters</h4><table>${parameters}</table>`}
${bodies}
<h4>Answers</h4><table>${answers}</table>
</section>`;
}

function schemaSection(name: string, schema: JsonSchema): Markup {
  return markup`<section id="${name}">
<h3>${name}</h3><p>${prose(schema.description)}</p><table>${fieldRows(schema, '')}</table>
</section>`;
}

/** An object with no name of its own is shown in place, under its field. */
function fieldRows({ properties = {}, required = [] }: JsonSchema, prefix: string): Markup[] {
  return Object.entries(properties).flatMap(([name, field]) => [
    row(
      nameOf(prefix + name, required.includes(name)),
      typeOf(field),
      markup`${prose(field.description)}${defaultOf(field)}`,
    ),
    ...fieldRows(field.items ?? field, `${prefix}${name}${field.items ? '[]' : ''}.`),
  ]);
}

function typeOf(schema: JsonSchema): Markup {
  const target = schema.$ref?.split('/').at(-1);
  if (target !== undefined) return link(target, target);
  if (schema.anyOf) return either(schema.anyOf.map(typeOf));
  if (schema.items) return markup`array of ${typeOf(schema.items)}`;
  const values = schema.const === undefined ? schema.enum : [schema.const];
  if (values) return either(values.map((value) => markup`<code>${JSON.stringify(value)}</code>`));
  const type = either([schema.format ?? schema.type ?? 'any JSON'].flat().map(prose));
  const { minimum = 0, maximum = Infinity } = schema;
  return maximum < Number.MAX_SAFE_INTEGER ? markup`${type} (${minimum} to ${maximum})` : type;
}

function typeOfContent(content: Content): Markup {
  return either(Object.values(content).map(({ schema }) => typeOf(schema)));
}

function defaultOf(schema: JsonSchema): Markup {
  return prose('default' in schema ? ` Default: \`${JSON.stringify(schema.default)}\`.` : '');
}

function either(choices: Markup[]): Markup {
  return markup`${choices.map((choice, index) => (index === 0 ? choice : [' | ', choice]))}`;
}

function nameOf(name: string, isRequired = false): Markup {
  return markup`<code>${name}</code>${isRequired ? markup` <small>required</small>` : ''}`;
}

function statusOf(status: string): Markup {
  return markup`<b class="${status.startsWith('2') ? 'success' : 'failure'}">${status}</b>`;
}

function link(anchor: string, text: string): Markup {
  return markup`<a href="#${anchor}">${text}</a>`;
}

function row(...cells: Markup[]): Markup {
  return markup`<tr>${cells.map((cell) => markup`<td>${cell}</td>`)}</tr>`;
}
