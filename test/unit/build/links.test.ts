import { existsSync, globSync, readdirSync, readFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { createElement } from 'react'
import { renderToStaticMarkup } from 'react-dom/server'
import Markdown from 'react-markdown'
import remarkGfm from 'remark-gfm'
import { expect, test } from 'vitest'
import { scratch } from './scratch.ts'

const ROOT = join(import.meta.dirname, '../../..')

/** Rendered, so that what only looks like a link or a heading, as in a code block, does not count. */
function htmlOf(file: string): string {
  return renderToStaticMarkup(
    createElement(Markdown, { remarkPlugins: [remarkGfm] }, readFileSync(file, 'utf8')),
  )
}

function linksOf(file: string): string[] {
  return [...htmlOf(file).matchAll(/<(?:a href|img src)="([^"]*)"/g)]
    .map(([, link = '']) => decodeURI(link))
    .filter((link) => !/^[a-z]+:/.test(link))
}

/** The anchors that GitHub gives the headings. */
function anchorsOf(file: string): string[] {
  return [...htmlOf(file).matchAll(/<h\d>(.*?)<\/h\d>/g)].map(([, heading = '']) =>
    heading
      .toLowerCase()
      .replace(/<[^>]*>|&[^;]*;|[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  )
}

function brokenLinks(root: string): string[] {
  const pages = globSync(['*.md', 'docs/**/*.md'], { cwd: root }).map((page) => join(root, page))
  const anchors = new Map(pages.map((page) => [page, anchorsOf(page)]))
  return pages.flatMap((page) =>
    linksOf(page)
      .filter((link) => {
        const [path, anchor] = link.split('#')
        const target = path ? join(dirname(page), path) : page
        return anchor ? !anchors.get(target)?.includes(anchor) : !existsSync(target)
      })
      .map((link) => `${basename(page)}: ${link}`),
  )
}

test('every relative link and anchor in the Markdown files resolves', () => {
  expect(brokenLinks(ROOT)).toEqual([])
})

test('the README links to every page of the manual', () => {
  const pages = readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)
  expect(linksOf(join(ROOT, 'README.md'))).toEqual(
    expect.arrayContaining(pages.filter((page) => page.endsWith('.md'))),
  )
})

test('a missing page, image or heading is found, and code is neither a link nor a heading', () => {
  const root = scratch({
    'README.md':
      '[a](docs/a.md#whats-run) [b](docs/b.md) ![c](c.png) [d](docs/a.md#code) [e](#e) `[f](f.md)`',
    'docs/a.md': "## What's `run`?\n\n[up](../README.md) [out](https://example.com)\n\n```sh\n# code\n```\n",
  })
  expect(brokenLinks(root)).toEqual(
    ['docs/b.md', 'c.png', 'docs/a.md#code', '#e'].map((link) => `README.md: ${link}`),
  )
})
