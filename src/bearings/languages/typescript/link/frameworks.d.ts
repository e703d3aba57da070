// How a project's values pass through frameworks. The first are known by name, whatever package exports them.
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
function useSyncExternalStore<T>(subscribe: any, read: () => T): T;
function useDeferredValue<T>(value: T): T;
function useReducer<S, A>(step: (state: S, action: A) => S, first: S): [S, (action: A) => void];
function defineProps<T>(): T;
function withDefaults<T>(properties: T): T;
function defineModel<T>(): RefObject<T>;
function $state<T>(first: T): T;
function $derived<T>(value: T): T;

// These are known only when they are imported from their package.
declare module "zustand" {
  type Setter<T> = (next: T | ((state: T) => T)) => void;
  type Hook<T> = ({
    (): T;
    <U>(select: (state: T) => U): U;
    getState(): T; getInitialState(): T; setState: Setter<T>;
    subscribe(listen: (state: T, before: T) => void): void;
  });
  type StateCreator<T, A, B, U = T> = (set: Setter<T>, get: () => T) => U;
  function create<T>(): (make: (set: Setter<T>, get: () => T) => T) => Hook<T>;
  function create<T>(make: (set: Setter<T>, get: () => T) => T): Hook<T>;
  function createStore<T>(): (make: (set: Setter<T>, get: () => T) => T) => Hook<T>;
  function createStore<T>(make: (set: Setter<T>, get: () => T) => T): Hook<T>;
  function useStore<T, U>(store: Hook<T>, select: (state: T) => U): U;
  function useShallow<T>(select: T): T;
  function devtools<T>(make: T): T;
  function persist<T>(make: T): T;
  function immer<T>(make: T): T;
  function subscribeWithSelector<T>(make: T): T;
}
declare module "pinia" {
  function defineStore<T>(id: string, setup: () => T): () => T;
  function defineStore<S, G, A>(id: string, options: { state: () => S; getters: G; actions: A }): () => A & S & G;
}
declare module "redux-thunk" {
  type ThunkDispatch = ({ <R>(thunk: (dispatch: any, getState: any) => R): R; <A>(action: A): A });
  type ThunkAction<R, S> = (dispatch: ThunkDispatch, getState: () => S) => R;
}
declare module "react-redux" {
  function useSelector<S, U>(select: (state: S) => U): U;
  function useDispatch<D>(): D;
  type TypedUseSelectorHook<S> = <U>(select: (state: S) => U) => U;
}
declare module "redux" {
  // A store that is given a function has the middleware that runs it.
  type Store<S> = ({ dispatch: { <R>(thunk: (dispatch: any, getState: any) => R): R; <A>(action: A): A }; getState(): S });
}
declare module "@reduxjs/toolkit" {
  type Made<T> = { [K in keyof T]: (payload: any) => any };
  function createSlice<S, R, Q>(options: { initialState: S; reducers: R; selectors: Q }): {
    actions: Made<R>; caseReducers: R; selectors: Made<Q>; getInitialState(): S;
  };
}
