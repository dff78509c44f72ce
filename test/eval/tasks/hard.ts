/** Several files, several steps, or a rule to work out. */
import { type Definition, type Files, lines } from '../task.ts'

const CONTACTS = ['name,email', 'Ada,ada@example.com', 'Cy,cy@example.com', 'Eve,eve@example.com']
const greeter = (key: string): Files => ({
  'people.py': lines('def load():', '    return [{"name": "Ada"}, {"name": "Bo"}]'),
  'main.py': lines('from people import load', '', 'for person in load():', `    print("Hello", ${key})`),
})
const slug = (body: string): string =>
  lines(
    'def slugify(title):',
    '    """Returns the title in lower case, with its words joined by single hyphens."""',
    `    ${body}`,
  )
const shop = (name: string, inReport = name): Files => ({
  'price.js': lines(`exports.${name} = (net) => net * 1.25`),
  'cart.js': lines("const price = require('./price.js')", '', `console.log(price.${name}(8))`),
  'report.js': lines("const price = require('./price.js')", '', `console.log(price.${inReport}(100))`),
})

export const HARD: Definition[] = [
  {
    name: 'clean-csv',
    prompt: 'Clean contacts.csv: remove the rows that have no email, and keep only one of each repeated row.',
    files: {
      'contacts.csv': lines(
        'name,email',
        'Ada,ada@example.com',
        'Bo,',
        'Cy,cy@example.com',
        'Ada,ada@example.com',
        'Di,',
        'Eve,eve@example.com',
      ),
    },
    changes: ['contacts.csv'],
    check: `found = rows("contacts.csv")
need(found[:1] == ["name,email"], "contacts.csv has lost its header.")
for row in found:
    need(not row.endswith(","), f"The row {row} in contacts.csv has no email.")
    need(found.count(row) == 1, f"The row {row} is in contacts.csv more than once.")
need(sorted(found) == sorted(${JSON.stringify(CONTACTS)}), "contacts.csv has lost or changed a good row.")`,
    solution: { files: { 'contacts.csv': lines(...CONTACTS) } },
    nearMiss: { files: { 'contacts.csv': lines(...CONTACTS, 'Ada,ada@example.com') } },
  },
  {
    name: 'fix-crash',
    prompt: 'python3 main.py crashes. Find the cause and fix it, so that it greets everybody.',
    files: greeter('person["nmae"]'),
    changes: ['main.py', 'people.py'],
    check: String.raw`prints(["python3", "main.py"], "Hello Ada\nHello Bo")`,
    solution: { files: greeter('person["name"]') },
    nearMiss: { files: greeter('person.get("nmae")') },
  },
  {
    name: 'implement-stub',
    prompt: 'Implement the function in slug.py as its docstring describes.',
    files: { 'slug.py': slug('raise NotImplementedError') },
    changes: ['slug.py'],
    check: `gives("slug", "slugify('Hello World')", "hello-world")
gives("slug", "slugify('One')", "one")
gives("slug", "slugify('A  Wide   Gap')", "a-wide-gap")`,
    solution: { files: { 'slug.py': slug('return "-".join(title.lower().split())') } },
    nearMiss: { files: { 'slug.py': slug('return title.lower().replace(" ", "-")') } },
  },
  {
    name: 'rename-across-files',
    prompt: 'Rename the function calc to withTax in every file of this project.',
    files: shop('calc'),
    changes: ['price.js', 'cart.js', 'report.js'],
    check: `for path in ["price.js", "cart.js", "report.js"]:
    need("calc" not in text(path), f"{path} still has calc.")
    need("withTax" in text(path), f"{path} does not have withTax.")
prints(["node", "cart.js"], "10")
prints(["node", "report.js"], "125")`,
    solution: { files: shop('withTax') },
    nearMiss: { files: shop('withTax', 'calc') },
  },
  {
    name: 'sum-column',
    prompt: 'Add up the amounts of the food rows in expenses.csv, and write only that number to total.txt.',
    files: {
      'expenses.csv': lines('category,amount', 'food,12', 'travel,40', 'food,30', 'rent,500', 'food,7'),
    },
    changes: [],
    check: `need(rows("total.txt") in (["49"], ["49.0"], ["49.00"]), "total.txt does not hold the sum of the food rows.")`,
    solution: { files: { 'total.txt': '49\n' } },
    nearMiss: { files: { 'total.txt': '589\n' } },
  },
  {
    name: 'two-documents',
    prompt: 'Using the files in docs, find the phone extension of the person who owns the billing service.',
    files: {
      'docs/services.md': lines('# Services', '', '- search: owned by Imre', '- billing: owned by Noor'),
      'docs/staff.md': lines('# Staff', '', '- Imre: extension 2218', '- Noor: extension 4471'),
      'docs/wifi.md': lines('# Wi-Fi', '', 'For help, dial extension 1000.'),
    },
    right: /\b4471\b/,
    wrong: /\b(2218|1000)\b/,
    solution: { answer: 'Noor owns billing, and has extension 4471.' },
    nearMiss: { answer: 'The extensions are 2218 and 4471.' },
  },
]
