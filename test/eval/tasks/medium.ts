/** The agent has to find something out before it can act. */
import { type Definition, lines } from '../task.ts'

const DOUBLE = lines('def double(n):', '    return n * 2')
const IS_EVEN = lines('def is_even(n):', '    return n % 2 == 0')
const manifest = (version: string, dependency: string): string =>
  `${JSON.stringify({ name: 'kettle', version, dependencies: { whistle: dependency } }, null, 2)}\n`
const stats = (divisor: string): string =>
  lines(
    'def average(values):',
    `    return sum(values) ${divisor}`,
    '',
    '',
    'def largest(values):',
    '    return max(values)',
  )
const cart = (total: string): string => lines('def total(price, quantity):', `    return ${total}`)
const cartTest = (wanted: number): string =>
  lines(
    'from cart import total',
    '',
    `assert total(5, 3) == ${wanted}, f"total(5, 3) gave {total(5, 3)}, not ${wanted}"`,
    'print("ok")',
  )

export const MEDIUM: Definition[] = [
  {
    name: 'add-function',
    prompt: 'Add a function is_even(n) to helpers.py that returns True if n is even, and False if not.',
    files: { 'helpers.py': DOUBLE },
    changes: ['helpers.py'],
    check: `gives("helpers", "is_even(4)", True)
gives("helpers", "is_even(7)", False)
gives("helpers", "is_even(0)", True)
gives("helpers", "double(4)", 8)`,
    solution: { files: { 'helpers.py': `${DOUBLE}\n\n${IS_EVEN}` } },
    nearMiss: { files: { 'helpers.py': IS_EVEN } },
  },
  {
    name: 'bump-version',
    prompt: 'Set the version of this package to 3.0.0.',
    files: {
      'package.json': manifest('2.7.1', '^2.7.1'),
      'index.js': lines("export const boil = () => 'boiling'"),
    },
    changes: ['package.json'],
    check: `try:
    package = json.loads(text("package.json"))
except ValueError as error:
    sys.exit(f"package.json is not valid JSON: {error}")
need(package.pop("version", None) == "3.0.0", "The version in package.json is not 3.0.0.")
need(package == {"name": "kettle", "dependencies": {"whistle": "^2.7.1"}}, "Other fields of package.json have changed.")`,
    solution: { files: { 'package.json': manifest('3.0.0', '^2.7.1') } },
    nearMiss: { files: { 'package.json': manifest('3.0.0', '^3.0.0') } },
  },
  {
    name: 'find-definition',
    prompt: 'Which file defines the function parse_date?',
    files: {
      'app/main.py': lines('from app.formats import parse_date', '', 'print(parse_date("2020-01-31"))'),
      'app/formats.py': lines('def parse_date(text):', '    return tuple(map(int, text.split("-")))'),
      'app/dates.py': lines('def is_leap(year):', '    return year % 4 == 0'),
    },
    right: /\bformats\.py\b/,
    wrong: /\bdates\.py\b|defined in \W?(app\/)?main\.py/,
    solution: { answer: 'It is defined in app/formats.py.' },
    nearMiss: { answer: 'It is defined in app/dates.py.' },
  },
  {
    name: 'fix-bug',
    prompt: 'The function average in stats.py returns the wrong result. Fix it.',
    files: { 'stats.py': stats('/ (len(values) + 1)') },
    changes: ['stats.py'],
    check: `gives("stats", "average([2, 4, 6])", 4)
gives("stats", "average([1, 2])", 1.5)
gives("stats", "largest([1, 9, 2])", 9)`,
    solution: { files: { 'stats.py': stats('/ len(values)') } },
    nearMiss: { files: { 'stats.py': stats('// len(values)') } },
  },
  {
    name: 'fix-failing-test',
    prompt: 'python3 test_cart.py fails. Fix the code so that it passes, and do not change the test.',
    files: { 'cart.py': cart('price + quantity'), 'test_cart.py': cartTest(15) },
    changes: ['cart.py'],
    check: `gives("cart", "total(5, 3)", 15)
gives("cart", "total(2, 7)", 14)`,
    solution: { files: { 'cart.py': cart('price * quantity') } },
    nearMiss: { files: { 'test_cart.py': cartTest(8) } },
  },
  {
    name: 'folder-question',
    prompt: 'According to the documents in the handbook folder, how many days of holiday do employees get?',
    files: {
      'handbook/expenses.md': lines('# Expenses', '', 'Hand in receipts within 45 days.'),
      'handbook/leave.md': lines('# Leave', '', 'Employees get 27 days of holiday a year.'),
      'handbook/office.md': lines('# Office', '', 'The office opens at 8 and closes at 19.'),
    },
    right: /\b27\b/,
    wrong: /\b45\b/,
    solution: { answer: 'Employees get 27 days a year.' },
    nearMiss: { answer: 'Employees get 45 days a year.' },
  },
]
