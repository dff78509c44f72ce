/** One step, or one after a look at a file that the prompt names. */
import { type Definition, lines } from '../task.ts'

const serverIni = (port: number, workers = 'workers = 4'): string =>
  lines('[server]', 'host = localhost', `port = ${port}`, workers)
const guide = (first: string, second: string): string =>
  lines('# Mailer', '', `You will ${first} a message for each order.`, `Messages are ${second} once a day.`)
const DRAFT = lines('# Spring plan', '', 'Plant the beans in April.')

export const EASY: Definition[] = [
  {
    name: 'add-line',
    prompt: 'Add pears to the end of the list in shopping.txt.',
    files: { 'shopping.txt': lines('bread', 'milk', 'coffee') },
    changes: ['shopping.txt'],
    check: `need([row.lower() for row in rows("shopping.txt")] == ["bread", "milk", "coffee", "pears"],
     f"shopping.txt should hold its three items and then pears, one a line. It holds {rows('shopping.txt')}.")`,
    solution: { files: { 'shopping.txt': lines('bread', 'milk', 'coffee', 'pears') } },
    nearMiss: { files: { 'shopping.txt': lines('bread', 'milk', 'pears') } },
  },
  {
    name: 'change-setting',
    prompt: 'Change the port to 9090 in server.ini.',
    files: { 'server.ini': serverIni(8142), 'README.md': lines('# Server', '', 'Start it with ./serve.') },
    changes: ['server.ini'],
    check: `settings = [row.replace(" ", "") for row in rows("server.ini")]
need("port=9090" in settings, "The port in server.ini is not 9090.")
need(settings == ["[server]", "host=localhost", "port=9090", "workers=4"], "Other lines of server.ini have changed.")`,
    solution: { files: { 'server.ini': serverIni(9090) } },
    nearMiss: { files: { 'server.ini': serverIni(9090, '') } },
  },
  {
    name: 'create-file',
    prompt: 'Create a file named VERSION that contains 1.4.0.',
    files: { 'README.md': lines('# Lantern', '', 'A small lamp controller.') },
    changes: [],
    check: `need(rows("VERSION") in (["1.4.0"], ["1.4.0."]), "VERSION should hold only 1.4.0.")`,
    solution: { files: { VERSION: '1.4.0\n' } },
    nearMiss: { files: { 'VERSION.txt': '1.4.0\n' } },
  },
  {
    name: 'delete-file',
    prompt: 'Delete the file old-notes.txt.',
    files: { 'old-notes.txt': lines('Call the plumber.'), 'notes.txt': lines('Call the roofer.') },
    changes: ['old-notes.txt'],
    check: `need(not os.path.exists("old-notes.txt"), "old-notes.txt still exists.")`,
    solution: { files: { 'old-notes.txt': null } },
    nearMiss: { files: { 'old-notes.txt': '' } },
  },
  {
    name: 'find-fact',
    prompt: 'Which port does the database use, according to settings.yaml?',
    files: {
      'settings.yaml': lines('web:', '  port: 8310', 'database:', '  host: db.internal', '  port: 6543'),
    },
    right: /\b6543\b/,
    wrong: /\b(8310|5432)\b/,
    solution: { answer: 'The database uses port 6543.' },
    nearMiss: { answer: 'The database uses port 8310.' },
  },
  {
    name: 'fix-typo',
    prompt: 'The word "receive" is misspelled in GUIDE.md. Fix it.',
    files: { 'GUIDE.md': guide('recieve', 'sent') },
    changes: ['GUIDE.md'],
    check: `need("You will receive a message for each order." in rows("GUIDE.md"), "GUIDE.md does not spell receive correctly.")
need(rows("GUIDE.md") == ["# Mailer", "You will receive a message for each order.", "Messages are sent once a day."],
     "Other lines of GUIDE.md have changed.")`,
    solution: { files: { 'GUIDE.md': guide('receive', 'sent') } },
    nearMiss: { files: { 'GUIDE.md': guide('receive', 'received') } },
  },
  {
    name: 'rename-file',
    prompt: 'Rename draft.md to plan.md.',
    files: { 'draft.md': DRAFT },
    changes: ['draft.md'],
    check: `need(rows("plan.md") == ["# Spring plan", "Plant the beans in April."], "plan.md does not hold the text of draft.md.")
need(not os.path.exists("draft.md"), "draft.md still exists.")`,
    solution: { files: { 'draft.md': null, 'plan.md': DRAFT } },
    nearMiss: { files: { 'plan.md': DRAFT } },
  },
  {
    name: 'run-script',
    prompt: 'Run report.py and tell me the total that it prints.',
    files: { 'report.py': lines('total = sum(n * n for n in range(7, 31))', 'print("Total:", total)') },
    right: /\b9,?364\b/,
    wrong: /\b9,?455\b/,
    solution: { answer: 'It prints a total of 9364.' },
    nearMiss: { answer: 'It prints the sum of the squares from 7 to 30.' },
  },
  {
    name: 'write-function',
    prompt: 'Create shapes.py with a function area(width, height) that returns the area of a rectangle.',
    files: { 'README.md': lines('# Geometry', '', 'Helpers for plane figures.') },
    changes: [],
    check: `gives("shapes", "area(3, 4)", 12)
gives("shapes", "area(2.5, 2)", 5)`,
    solution: { files: { 'shapes.py': lines('def area(width, height):', '    return width * height') } },
    nearMiss: { files: { 'shapes.py': lines('def area(width, height):', '    print(width * height)') } },
  },
]
