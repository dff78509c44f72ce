/** A later release, which opens the data folder with the migrations that it is given after ours. */
import { openDatabase } from '../../../main/store/database.ts'
import { MIGRATIONS } from '../../../main/store/migrations/index.ts'

const [dataDir = '', ...later] = process.argv.slice(2)
openDatabase(dataDir, [...MIGRATIONS, ...later]).close()
