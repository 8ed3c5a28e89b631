%! file_base_name(+Path, -Name): What follows the last slash.
file_base_name(Path, Name) :- path_parts(Path, _, Found), Name = Found.

%! file_directory_name(+Path, -Directory): What comes before the last slash, or '.'.
file_directory_name(Path, Directory) :- path_parts(Path, Found, _), Directory = Found.

path_parts(Path, Directory, Name) :-
    atomic_list_concat(Segments, /, Path),
    exclude(==(''), Segments, Named),
    ( Segments = ['', _|_] -> Root = (/) ; Root = '' ),
    ( append(Front, [Name], Named) -> true ; Front = [], Name = Root ),
    atomic_list_concat(Front, /, Joined),
    ( Root-Front == ''-[] -> Directory = '.' ; atom_concat(Root, Joined, Directory) ).

%! file_name_extension(?Base, ?Extension, ?Path): Takes an extension off a path, or adds one that it lacks.
file_name_extension(Base, Extension, Path) :-
    (   var(Path)
    ->  ( ( Extension == '' ; sub_atom(Extension, 0, _, _, '.') ) -> Suffix = Extension ; atom_concat('.', Extension, Suffix) ),
        ( sub_atom(Base, _, _, 0, Suffix) -> atom_string(Path, Base) ; atom_concat(Base, Suffix, Path) )
    ;   atomic_list_concat(Parts, '.', Path),
        append([First|Others], [Last], Parts),
        \+ sub_atom(Last, _, _, _, /)
    ->  Extension = Last,
        atomic_list_concat([First|Others], '.', Base)
    ;   Extension = '',
        atom_string(Base, Path)
    ).

%! directory_file_path(?Directory, ?Name, ?Path): Joins a directory and a name, or takes a path apart.
directory_file_path(Directory, Name, Path) :-
    (   ( var(Directory) ; var(Name) ) -> path_parts(Path, Folder, Base), Directory-Name = Folder-Base
    ;   ( Directory == '.' ; sub_atom(Name, 0, _, _, /) ) -> atom_string(Path, Name)
    ;   sub_atom(Directory, _, _, 0, /) -> atom_concat(Directory, Name, Path)
    ;   atomic_list_concat([Directory, /, Name], Path)
    ).

%! access_file(+File, +Mode): The session has the file, or Mode is write, append or none.
access_file(File, Mode) :-
    must_be(oneof([read, write, append, exist, execute, none]), Mode),
    ( memberchk(Mode, [write, append, none]) -> true ; Mode \== execute, exists_file(File) ).

%! tmp_file(+Base, -File): A name that no file of the session has.
tmp_file(Base, File) :-
    ( '$stored_flag'(tmp_dir, Directory) -> true ; Directory = tmp ),
    repeat,
    flag('$tmp_file', Number, Number + 1),
    format(atom(Name), '~w/~w_~d', [Directory, Base, Number]),
    \+ exists_file(Name),
    !,
    File = Name.

%! tmp_file_stream(+Encoding, -File, -Stream): Opens such a file for writing. Also (-File, -Stream, +Options), with encoding and extension.
tmp_file_stream(First, Second, Third) :-
    (   var(First)
    ->  option(encoding(Encoding), Third, binary),
        option(extension(Extension), Third, ''),
        open_temporary_file(Encoding, Extension, First, Second)
    ;   open_temporary_file(First, '', Second, Third)
    ).

open_temporary_file(Encoding, Extension, File, Stream) :-
    repeat,
    tmp_file(file, Base),
    file_name_extension(Base, Extension, Name),
    \+ exists_file(Name),
    !,
    File = Name,
    ( ( Encoding == binary ; Encoding == octet ) -> Option = type(binary) ; Option = encoding(Encoding) ),
    open(File, write, Stream, [Option]).

%! absolute_file_name(+File, -Name): The name as an atom, without `.` and `..`: a session has no working directory.
absolute_file_name(File, Name) :- absolute_file_name(File, Name, []).

%! absolute_file_name(+File, -Name, +Options): With extensions, file_type, access, relative_to, solutions and file_errors.
absolute_file_name(File, Name, Options) :-
    option(solutions(Solutions), Options, first),
    '$check_choice'(solutions, Solutions, [first, all]),
    option(file_errors(OnError), Options, error),
    '$check_choice'(file_errors, OnError, [error, fail]),
    findall(Found, find_file_name(File, Options, Found), Repeated),
    list_to_set(Repeated, Names),
    (   Names == []
    ->  OnError == error,
        existence_error(source_sink, File)
    ;   Solutions == first
    ->  Names = [Name|_]
    ;   member(Name, Names)
    ).

find_file_name(File, Options, Name) :-
    get_file_extensions(Options, Extensions),
    option(access(Access), Options, none),
    ( is_list(Access) -> Modes = Access ; Modes = [Access] ),
    forall(member(Mode, Modes), '$check_choice'(io_mode, Mode, [read, write, append, exist, execute, none])),
    expand_file_specification(File, [], Path),
    '$boolean_option'(expand(Expand), Options, false),
    (   Expand == true, member(Special, [*, ?, '[', '{', $, ~]), sub_atom(Path, _, _, _, Special)
    ->  throw(error(domain_error(file_name, Path), context(_, 'expand(true) cannot expand wildcards or variables')))
    ;   option(relative_to(Reference), Options)
    ->  ( sub_atom(Reference, _, _, 0, /) -> Directory = Reference ; file_directory_name(Reference, Directory) ),
        directory_file_path(Directory, Path, Joined)
    ;   Joined = Path
    ),
    normalize_path(Joined, Base),
    (   option(file_type(directory), Options)
    ->  Base == '.',
        Name = Base
    ;   member(Extension, Extensions),
        file_name_extension(Base, Extension, Name),
        forall(member(Mode, Modes), access_file(Name, Mode))
    ).

get_file_extensions(Options, Extensions) :-
    option(file_type(Type), Options, txt),
    '$check_choice'(file_type, Type, [txt, regular, prolog, source, qlf, executable, directory]),
    (   option(extensions(Extensions), Options) -> must_be(list(atomic), Extensions)
    ;   memberchk(Type, [prolog, source]) -> Extensions = [pl, prolog, '']
    ;   Type == qlf -> Extensions = [qlf, '']
    ;   Type == executable -> Extensions = [so, '']
    ;   Extensions = ['']
    ).

% Text, Directory/Name, or Alias(Name) by the program's file_search_path/2. Aliases are being expanded.
expand_file_specification(File, Aliases, Path) :-
    must_be(nonvar, File),
    (   File = Directory/Name
    ->  expand_file_specification(Directory, Aliases, Front),
        atomic_list_concat([Front, /, Name], Path)
    ;   compound(File), \+ is_list(File)
    ->  File =.. [Alias, Name],
        \+ memberchk(Alias, Aliases),
        current_predicate(file_search_path/2),
        '$call_hook'(file_search_path(Alias, Directory)),
        expand_file_specification(Directory, [Alias|Aliases], Front),
        expand_file_specification(Name, [], Back),
        directory_file_path(Front, Back, Path)
    ;   atom_string(Path, File)
    ).

normalize_path(Path, Normalized) :-
    atomic_list_concat(Segments, /, Path),
    foldl(system:push_path_segment, Segments, [], Reversed),
    reverse(Reversed, Kept),
    atomic_list_concat(Kept, /, Relative),
    (   Segments = ['', _|_] -> atom_concat(/, Relative, Normalized)
    ;   Kept == [] -> Normalized = '.'
    ;   Normalized = Relative
    ).

push_path_segment(Segment, Stack0, Stack) :-
    (   ( Segment == '' ; Segment == '.' ) -> Stack = Stack0
    ;   Segment == '..', Stack0 = [Top|Below], Top \== '..' -> Stack = Below
    ;   Stack = [Segment|Stack0]
    ).

%! rename_file(+Old, +New): Renames a file that the session wrote.
rename_file(Old, New) :-
    setup_call_cleanup(open(Old, read, In, [encoding(octet)]), read_string(In, _, Bytes), close(In)),
    must_be(text, New),
    ignore(exists_file(New)),  % raises for a bad name, while the old file is still there
    delete_file(Old),
    setup_call_cleanup(open(New, write, Out, [encoding(octet)]), write(Out, Bytes), close(Out)).
