export { Loader } from './loader';
export { readText } from './read-text';
export { rowsIn } from './rows-in';
