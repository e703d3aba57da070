"""The signatures in the standard library (and its closest look-alikes) that carry a project's types through.

A block names types or traits, their parameters and, after a colon, the traits whose rows apply too. Each of its lines
has names, then optionally their parameters (without `self`) and result. A single letter is a type parameter, `|A| B`
is a closure, and `_` is unknown. `Items<T>` is any iterator and `Guard<T>` any lock's guard. A method with no result
is listed since it hides a project's method of the same name. Types go by their last name, as written in paths.
"""

TABLE = """
_
    clone -> Self
    to_owned -> Self
    to_string -> String
    eq ne lt le gt ge -> bool
    cmp -> Ordering
    partial_cmp -> Option<Ordering>
    max min clamp -> Self
    try_into -> Result<_, _>
    into type_id clone_from hash fmt
    ::default ::from ::from_iter -> Self
    ::try_from ::from_str -> Result<Self, _>

mem
    ::replace(&A, _) -> A
    ::take(&A) -> A
    ::size_of ::align_of ::size_of_val -> usize

cmp
    ::min ::max(A, A) -> A

ptr
    ::read ::read_volatile ::read_unaligned(*A) -> A

slice
    ::from_raw_parts ::from_raw_parts_mut(*A, _) -> &[A]
    ::from_ref ::from_mut(&A) -> &[A]

iter
    ::once ::repeat(A) -> Items<A>
    ::repeat_with ::once_with(|| A) -> Items<A>
    ::from_fn(|| Option<A>) -> Items<A>
    ::successors(Option<A>, |&A| Option<A>) -> Items<A>
    ::zip(A, B) -> Items<(A::Item, B::Item)>

thread
    ::spawn(|| A) -> JoinHandle<A>

JoinHandle<T>
    join -> Result<T, _>
    Output -> Result<T, _>

Option<T>
    Item -> T
    ::Some(T) -> Option<T>
    ::None -> Option<T>
    unwrap expect unwrap_or_default unwrap_unchecked -> T
    unwrap_or(T) -> T
    unwrap_or_else(|| T) -> T
    is_some is_none -> bool
    is_some_and is_none_or(|T| _) -> bool
    as_ref as_mut -> Option<&T>
    as_deref as_deref_mut -> Option<&T::Target>
    as_pin_mut as_pin_ref -> Option<Pin<&T>>
    as_slice -> &[T]
    cloned copied -> Option<T::Target>
    take -> Option<T>
    replace(T) -> Option<T>
    insert get_or_insert(T) -> &T
    get_or_insert_with(|| T) -> &T
    get_or_insert_default -> &T
    or xor(Option<T>) -> Option<T>
    or_else(|| Option<T>) -> Option<T>
    filter inspect take_if(|&T| _) -> Option<T>
    map(|T| A) -> Option<A>
    map_or(A, |T| A) -> A
    map_or_else(|| A, |T| A) -> A
    and(Option<A>) -> Option<A>
    and_then(|T| Option<A>) -> Option<A>
    ok_or(A) -> Result<T, A>
    ok_or_else(|| A) -> Result<T, A>
    context with_context -> Result<T, _>
    zip(Option<A>) -> Option<(T, A)>
    flatten -> T
    transpose -> Result<Option<T::Item>, _>
    iter iter_mut -> Items<&T>
    into_iter -> Items<T>

Result<T, E>
    Item -> T
    ::Ok(T) -> Result<T, E>
    ::Err(E) -> Result<T, E>
    unwrap expect unwrap_or_default unwrap_unchecked -> T
    unwrap_or(T) -> T
    unwrap_or_else(|E| T) -> T
    unwrap_err expect_err -> E
    is_ok is_err -> bool
    is_ok_and(|T| _) -> bool
    is_err_and(|E| _) -> bool
    ok -> Option<T>
    err -> Option<E>
    as_ref as_mut -> Result<&T, &E>
    as_deref as_deref_mut -> Result<&T::Target, &E>
    cloned copied -> Result<T::Target, E>
    map(|T| A) -> Result<A, E>
    map_err(|E| A) -> Result<T, A>
    map_or(A, |T| A) -> A
    map_or_else(|E| A, |T| A) -> A
    inspect(|&T| _) -> Self
    inspect_err(|&E| _) -> Self
    and(Result<A, E>) -> Result<A, E>
    and_then(|T| Result<A, E>) -> Result<A, E>
    or -> Result<T, _>
    or_else(|E| Result<T, A>) -> Result<T, A>
    context with_context wrap_err wrap_err_with -> Result<T, _>
    transpose -> Option<Result<T::Item, E>>
    iter iter_mut -> Items<&T>
    into_iter -> Items<T>

Poll<T>
    ::Ready(T) -> Poll<T>
    map(|T| A) -> Poll<A>
    map_err map_ok is_ready is_pending

Box Rc Arc Pin ManuallyDrop AssertUnwindSafe<T>
    ::new ::new_unchecked(T) -> Self

Box Rc Arc ManuallyDrop AssertUnwindSafe Cow Ref RefMut Guard MutexGuard RwLockReadGuard RwLockWriteGuard PeekMut<T>
    Target -> T
    deref deref_mut -> &T

Box Rc Arc Cow<T>
    as_ref as_mut -> &T
    clone -> Self
    ::clone(&Self) -> Self
    ::pin(T) -> Pin<Self>
    ::downgrade(&Rc<T>) -> Weak<T>
    ::get_mut(&Rc<T>) -> Option<&T>
    ::make_mut(&Rc<T>) -> &T
    ::leak(Box<T>) -> &T
    ::try_unwrap(Rc<T>) -> Result<T, _>
    ::into_raw ::as_ptr(Box<T>) -> *T
    ::from_raw(*T) -> Self

Cow<T>
    ::Borrowed(&T) -> Cow<T>
    ::Owned(T) -> Cow<T>
    into_owned -> T
    to_mut -> &T

Pin<T>
    Target -> T::Target
    as_mut as_ref -> Pin<&T::Target>
    get_mut get_ref get_unchecked_mut -> &T::Target
    map_unchecked map_unchecked_mut(|&T::Target| A) -> Pin<A>
    set

Lazy LazyLock LazyCell<T>
    Target -> T

OnceCell OnceLock<T>
    get get_mut -> Option<&T>
    get_or_init(|| T) -> &T
    get_or_try_init -> Result<&T, _>
    into_inner take -> Option<T>

LocalKey<T>
    with(|&T| A) -> A
    try_with(|&T| A) -> Result<A, _>

Weak<T>
    upgrade -> Option<Rc<T>>

Cell RefCell UnsafeCell Mutex RwLock MaybeUninit<T>
    ::new(T) -> Self
    into_inner take replace assume_init -> T
    as_ptr as_mut_ptr -> *T

Cell<T>
    get -> T
    get_mut -> &T
    set(T)

UnsafeCell<T>
    get -> *T
    get_mut -> &T

RefCell<T>
    borrow borrow_mut -> Ref<T>
    try_borrow try_borrow_mut -> Result<Ref<T>, _>
    get_mut -> &T

Mutex RwLock<T>
    lock read write get_mut -> Guard<T>
    try_lock try_read try_write -> Result<Guard<T>, _>

Guard<T>
    unwrap expect unwrap_or_else map_err -> Self
    ok -> Option<Self>
    Output -> Self

NonNull *<T>
    ::new(*T) -> Option<Self>
    ::new_unchecked(*T) -> Self
    as_ptr -> *T
    add sub offset cast_mut cast_const -> Self
    read -> T
    cast -> *A
    write is_null

NonNull<T>
    as_ref as_mut -> &T

*<T>
    as_ref as_mut -> Option<&T>

Sender SyncSender UnboundedSender<T>
    send try_send(T)

Receiver<T>
    Item -> T
    recv try_recv recv_timeout -> Result<T, _>
    iter try_iter into_iter -> Items<T>

[] Vec VecDeque LinkedList BinaryHeap HashSet BTreeSet FxHashSet IndexSet ThinVec ArrayVec<T>
    Item -> T
    iter iter_mut -> Items<&T>
    into_iter -> Items<T>
    len capacity -> usize
    is_empty contains -> bool

Vec VecDeque LinkedList BinaryHeap HashSet BTreeSet FxHashSet IndexSet ThinVec ArrayVec<T>
    ::new ::with_capacity -> Self
    push push_back push_front(T)
    extend(Items<T>)
    drain splice -> Items<T>
    pop pop_back pop_front pop_first pop_last -> Option<T>
    front back front_mut back_mut peek -> Option<&T>
    retain retain_mut dedup_by_key(|&T| _)
    dedup_by(|&T, &T| _)
    split_off -> Self
    clear truncate append reserve resize extend_from_slice dedup shrink_to_fit

Vec ThinVec ArrayVec<T>
    Target -> [T]
    insert(_, T)
    remove swap_remove -> T
    as_slice as_mut_slice as_ref as_mut leak -> &[T]
    into_boxed_slice -> Box<[T]>

VecDeque<T>
    get get_mut -> Option<&T>
    remove -> Option<T>
    index -> T

HashSet BTreeSet FxHashSet IndexSet<T>
    insert(T) -> bool
    remove -> bool
    get first last -> Option<&T>
    take -> Option<T>
    union intersection difference symmetric_difference range -> Items<&T>

[]<T>
    index -> T
    get get_mut first first_mut last last_mut -> Option<&T>
    get_unchecked get_unchecked_mut -> &T
    split_first split_first_mut split_last split_last_mut -> Option<(&T, &[T])>
    split_at split_at_mut -> (&[T], &[T])
    windows chunks chunks_mut chunks_exact chunks_exact_mut rchunks -> Items<&[T]>
    split split_mut(|&T| _) -> Items<&[T]>
    to_vec into_vec to_owned -> Vec<T>
    as_ref as_mut as_slice -> &[T]
    as_ptr as_mut_ptr -> *T
    map(|T| A) -> [A]
    sort_by sort_unstable_by(|&T, &T| _)
    sort_by_key sort_unstable_by_key sort_by_cached_key partition_point(|&T| _) -> usize
    binary_search_by(|&T| _) -> Result<usize, usize>
    binary_search_by_key(_, |&T| _) -> Result<usize, usize>
    binary_search -> Result<usize, usize>
    starts_with ends_with -> bool
    sort sort_unstable reverse swap fill copy_from_slice join concat repeat strip_prefix strip_suffix

HashMap BTreeMap FxHashMap IndexMap FxIndexMap AHashMap<K, V>
    Item -> (K, V)
    ::new ::with_capacity -> Self
    index -> V
    get get_mut -> Option<&V>
    get_key_value first_key_value last_key_value -> Option<(&K, &V)>
    insert(K, V) -> Option<V>
    extend(Items<(K, V)>)
    remove shift_remove swap_remove -> Option<V>
    remove_entry pop_first pop_last -> Option<(K, V)>
    entry(K) -> Entry<K, V>
    iter iter_mut range range_mut -> Items<(&K, &V)>
    into_iter drain -> Items<(K, V)>
    keys -> Items<&K>
    into_keys -> Items<K>
    values values_mut -> Items<&V>
    into_values -> Items<V>
    retain(|&K, &V| _)
    len -> usize
    is_empty contains_key -> bool
    clear

Entry OccupiedEntry VacantEntry<K, V>
    ::Occupied ::Vacant(OccupiedEntry<K, V>) -> Entry<K, V>
    or_insert insert(V) -> &V
    or_insert_with(|| V) -> &V
    or_default get get_mut into_mut -> &V
    and_modify(|&V| _) -> Self
    key -> &K
    remove -> V

Items IntoIter Drain Range RangeInclusive RangeFrom Once Empty<T>: Iterator
    Item -> T

Iter IterMut<T>: Iterator
    Item -> &T
    as_slice -> &[T]

Iter/2 IterMut/2 IntoIter/2 Drain/2<K, V>: Iterator
    Item -> (K, V)

Keys<K, V>: Iterator
    Item -> &K

Values ValuesMut<K, V>: Iterator
    Item -> &V

Peekable Rev Fuse Skip Take Chain Filter StepBy Cycle<I>: Iterator
    Item -> I::Item

Cloned Copied<I>: Iterator
    Item -> I::Item::Target

Enumerate<I>: Iterator
    Item -> (usize, I::Item)

Chars: Iterator
    Item -> char
    as_str -> &str

Range RangeInclusive<T>
    start end -> &T
    contains is_empty -> bool

IntoIterator
    into_iter -> Items<Self::Item>

Iterator DoubleEndedIterator ExactSizeIterator
    next next_back last nth nth_back max min -> Option<Self::Item>
    peek peek_mut -> Option<&Self::Item>
    next_if find rfind max_by_key min_by_key(|&Self::Item| _) -> Option<Self::Item>
    max_by min_by(|&Self::Item, &Self::Item| _) -> Option<Self::Item>
    reduce(|Self::Item, Self::Item| _) -> Option<Self::Item>
    into_iter by_ref -> Self
    rev skip take step_by fuse cycle peekable chain -> Items<Self::Item>
    filter skip_while take_while inspect(|&Self::Item| _) -> Items<Self::Item>
    cloned copied -> Items<Self::Item::Target>
    enumerate -> Items<(usize, Self::Item)>
    zip(A) -> Items<(Self::Item, A::Item)>
    map(|Self::Item| A) -> Items<A>
    filter_map map_while(|Self::Item| Option<A>) -> Items<A>
    flat_map(|Self::Item| A) -> Items<A::Item>
    flatten -> Items<Self::Item::Item>
    scan(A, |&A, Self::Item| Option<B>) -> Items<B>
    find_map(|Self::Item| Option<A>) -> Option<A>
    position rposition(|Self::Item| _) -> Option<usize>
    any all(|Self::Item| _) -> bool
    for_each try_for_each(|Self::Item| _)
    fold rfold(A, |A, Self::Item| A) -> A
    try_fold(A, |A, Self::Item| B) -> B
    partition(|&Self::Item| _) -> (Vec<Self::Item>, Vec<Self::Item>)
    count len -> usize
    collect sum product -> A
    collect_vec -> Vec<Self::Item>
    size_hint unzip

Deref DerefMut
    deref deref_mut -> &Self::Target

AsRef AsMut Borrow BorrowMut<T>
    as_ref as_mut borrow borrow_mut -> &T

Into<T>
    into -> T

TryInto<T>
    try_into -> Result<T, _>

Future
    poll -> Poll<Self::Output>

Read BufRead Write Seek Hasher
    read read_exact read_to_end read_to_string read_line fill_buf consume lines bytes seek
    write write_all write_fmt write_str write_char flush finish
    by_ref -> &Self

String
    Target -> str
    ::new ::with_capacity ::from_utf8_lossy -> String
    as_str as_ref -> &str
    into_bytes -> Vec<u8>
    push push_str pop clear insert remove truncate extend

str
    index trim trim_start trim_end trim_matches trim_start_matches trim_end_matches -> &str
    len -> usize
    is_empty starts_with ends_with contains eq_ignore_ascii_case -> bool
    chars -> Items<char>
    char_indices -> Items<(usize, char)>
    bytes -> Items<u8>
    as_bytes -> &[u8]
    lines split rsplit splitn rsplitn split_whitespace split_terminator -> Items<&str>
    split_at -> (&str, &str)
    split_once rsplit_once -> Option<(&str, &str)>
    get strip_prefix strip_suffix -> Option<&str>
    find rfind -> Option<usize>
    to_owned to_lowercase to_uppercase to_ascii_lowercase to_ascii_uppercase replace repeat -> String
    parse -> Result<A, _>

PathBuf
    Target -> Path
    ::new -> PathBuf
    as_path -> &Path
    push pop

Path
    ::new -> &Path
    join to_path_buf to_owned with_extension with_file_name -> PathBuf
    parent -> Option<&Path>
    exists is_file is_dir display extension file_name starts_with strip_prefix

bool
    then(|| A) -> Option<A>
    then_some(A) -> Option<A>

u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 {integer} {float}
    ::MAX ::MIN -> Self
    checked_add checked_sub checked_mul checked_div -> Option<Self>
    saturating_add saturating_sub saturating_mul wrapping_add wrapping_sub wrapping_mul wrapping_neg -> Self
    abs signum pow powi powf sqrt exp ln floor ceil round trunc fract recip sin cos rotate_left rotate_right -> Self
    count_ones count_zeros leading_zeros trailing_zeros -> u32
    is_nan is_finite is_infinite is_positive is_negative is_power_of_two is_sign_negative is_sign_positive -> bool
    checked_rem checked_neg checked_pow checked_shl checked_shr checked_abs -> Option<Self>
    overflowing_add overflowing_sub overflowing_mul -> (Self, bool)
    div_euclid rem_euclid swap_bytes reverse_bits to_be to_le next_power_of_two wrapping_shl wrapping_shr -> Self
    tan asin acos atan atan2 sinh cosh tanh log log2 log10 cbrt hypot mul_add copysign to_degrees to_radians -> Self
    to_bits to_be_bytes to_le_bytes to_ne_bytes unsigned_abs abs_diff classify total_cmp
    ::from_be_bytes ::from_le_bytes ::from_ne_bytes ::from_bits -> Self
    ::from_str_radix -> Result<Self, _>

char u8
    is_alphabetic is_alphanumeric is_numeric is_whitespace is_lowercase is_uppercase is_control is_digit -> bool
    is_ascii is_ascii_digit is_ascii_hexdigit is_ascii_alphabetic is_ascii_alphanumeric is_ascii_whitespace -> bool
    to_ascii_lowercase to_ascii_uppercase -> Self

char
    len_utf8 len_utf16 -> usize
    to_digit to_lowercase to_uppercase encode_utf8

Formatter
    write_str write_fmt write_char pad -> Result<(), _>
    debug_struct debug_tuple debug_list debug_set debug_map -> DebugBuilder

DebugBuilder
    field entry entries -> Self
    finish finish_non_exhaustive -> Result<(), _>
"""
