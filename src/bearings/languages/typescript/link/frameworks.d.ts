// How a project's values pass through React, Vue and Angular. They are known by name, whatever package exports them.
export {};

type FC<P> = (properties: P) => Element;
class Component<P, S> { props: P; state: S }
interface RefObject<T> { current: T; value: T }
interface Context<T> { Provider: (properties: { value: T }) => Element }
function createContext<T>(value: T): Context<T>;
function useContext<T>(context: Context<T>): T;
function useState<T>(first: T | (() => T)): [T, (next: T | ((previous: T) => T)) => void];
function useRef<T>(first: T): RefObject<T>;
function createRef<T>(): RefObject<T>;
function useMemo<T>(make: () => T): T;
function useCallback<T>(callback: T): T;
function memo<T>(component: T): T;
function inject<T>(token: new () => T): T;
function ref<T>(first: T): RefObject<T>;
function computed<T>(make: () => T): RefObject<T> & (() => T);
function reactive<T>(object: T): T;
