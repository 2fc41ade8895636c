export default function whenExit() {}
