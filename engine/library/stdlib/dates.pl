%! stamp_date_time(+Stamp, -Date, ?Zone): Date is date(Y, M, D, H, Min, S, Offset, Name, Dst) in Zone: 'UTC', local, or seconds west of Greenwich.
stamp_date_time(Stamp, date(Y, M, D, H, Min, S, Offset, Name, Dst), Zone) :-
    (   Zone = local -> Offset = 0, Name = 'UTC', Dst = false
    ;   Zone == 'UTC' -> Offset = 0, Name = 'UTC', Dst = (-)
    ;   integer(Zone) -> Offset = Zone, Name = (-), Dst = (-)
    ;   type_error(timezone, Zone)
    ),
    '$stamp_fields'(Stamp, Offset, date(Y, M, D, H, Min, S)).

%! date_time_stamp(+Date, -Stamp): The seconds since 1970 of a date/9 or date/3 term, whose fields may be out of range.
date_time_stamp(Date, Stamp) :- date_stamp_and_offset(Date, Stamp, _).

date_stamp_and_offset(Date, Stamp, Offset) :-
    (   var(Date) -> instantiation_error(Date)
    ;   Date = date(Y, M, D) -> H = 0, Min = 0, S = 0, Offset = 0
    ;   Date = date(Y, M, D, H, Min, S, Offset, _, _) -> ignore(Offset = 0)
    ;   type_error(time, Date)
    ),
    maplist(system:must_be(integer), [Y, M, D, H, Min, Offset]),
    must_be(number, S),
    days_since_1970(Y, M, D, Days),
    Stamp is float(((Days * 24 + H) * 60 + Min) * 60 + Offset + S).

% Years are counted from March, which puts the leap day last.
days_since_1970(Year, Month, Day, Days) :-
    Y is Year + (Month - 3) div 12,
    M is (Month - 3) mod 12,
    Days is 365 * Y + Y div 4 - Y div 100 + Y div 400 + (153 * M + 2) // 5 + Day - 719469.

%! format_time(+Output, +Format, +Time): Writes a stamp or a date, as format/3 would, with strftime's directives and %f for the fraction.
format_time(Output, Format, Time) :-
    (   number(Time) -> Stamp = Time, Offset = 0 ; date_stamp_and_offset(Time, Stamp, Offset) ),
    '$format_time'(Format, Stamp, Offset, String),
    emit_string(Output, String).

%! format_time(+Output, +Format, +Time, +Locale): format_time/3; the locale is posix, or current, which is the same.
format_time(Output, Format, Time, Locale) :-
    must_be(atom, Locale),
    ( memberchk(Locale, [posix, current]) -> true ; domain_error(locale, Locale) ),
    format_time(Output, Format, Time).

%! date(-Date): Today, as date(Year, Month, Day).
date(date(Y, M, D)) :- get_time(Now), '$stamp_fields'(Now, 0, date(Y, M, D, _, _, _)).

%! date_time_value(?Key, +Date, ?Value): A field of a date/9 term, such as year, second, date or time.
date_time_value(year, date(Y, _, _, _, _, _, _, _, _), Y).
date_time_value(month, date(_, M, _, _, _, _, _, _, _), M).
date_time_value(day, date(_, _, D, _, _, _, _, _, _), D).
date_time_value(hour, date(_, _, _, H, _, _, _, _, _), H).
date_time_value(minute, date(_, _, _, _, Min, _, _, _, _), Min).
date_time_value(second, date(_, _, _, _, _, S, _, _, _), S).
date_time_value(utc_offset, date(_, _, _, _, _, _, Offset, _, _), Offset).
date_time_value(time_zone, date(_, _, _, _, _, _, _, Name, _), Name) :- Name \== (-).
date_time_value(daylight_saving, date(_, _, _, _, _, _, _, _, Dst), Dst) :- Dst \== (-).
date_time_value(date, date(Y, M, D, _, _, _, _, _, _), date(Y, M, D)).
date_time_value(time, date(_, _, _, H, Min, S, _, _, _), time(H, Min, S)).

%! day_of_the_week(+Date, -Day): From 1 for Monday to 7, of a date/3 term.
day_of_the_week(date(Y, M, D), Day) :- days_since_1970(Y, M, D, Days), Day is (Days + 3) mod 7 + 1.

%! day_of_the_year(+Date, -Day): From 1 for the first of January, of a date/3 term.
day_of_the_year(date(Y, M, D), Day) :-
    days_since_1970(Y, M, D, Days),
    days_since_1970(Y, 1, 0, Before),
    Day is Days - Before.

%! parse_time(+Text, -Stamp): parse_time/3 in any format.
parse_time(Text, Stamp) :- parse_time(Text, _, Stamp).

%! parse_time(+Text, ?Format, -Stamp): Reads a time in the format iso_8601 or rfc_1123; fails on other text.
parse_time(Text, Format, Stamp) :-
    string_codes(Text, Codes),
    written_date(Format, Date, Codes, []),
    !,
    date_time_stamp(Date, Stamp).

written_date(iso_8601, date(Y, M, D, H, Min, S, Offset, -, -)) -->
    date_field(4, Y),
    iso_day(Y, M, D),
    (   ( "T" ; " " ) -> clock_time(H, Min, S), utc_offset(Offset)
    ;   { H = 0, Min = 0, S = 0, Offset = 0 }
    ).
written_date(rfc_1123, date(Y, M, D, H, Min, S, Offset, -, -)) -->
    [_, _, _], ", ", integer(D), " ", [A, B, C], " ", date_field(4, Y), " ",
    clock_time(H, Min, S), blanks, utc_offset(Offset),
    {   atom_codes(Month, [A, B, C]),
        nth1(M, ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'], Month)
    }.

iso_day(_, M, D) -->
    date_separator(0'-), date_field(2, M), ( date_separator(0'-), date_field(2, D) ; { D = 1 } ),
    { between(1, 12, M), between(1, 31, D) }.
iso_day(_, 1, D) --> date_separator(0'-), date_field(3, D).
iso_day(Y, 1, D) -->
    date_separator(0'-), "W", date_field(2, Week), ( date_separator(0'-), date_field(1, Day) ; { Day = 1 } ),
    { day_of_the_week(date(Y, 1, 4), Fourth), D is 7 * (Week - 1) + Day + 4 - Fourth }.
iso_day(_, 1, 1) --> [].

clock_time(H, Min, S) -->
    date_field(2, H),
    (   date_separator(0':), date_field(2, Min) -> clock_seconds(S) ; { Min = 0, S = 0 } ).

clock_seconds(S) -->
    (   date_separator(0':), date_field(2, Whole)
    ->  (   ".", digits([D|Ds])
        ->  { number_codes(Fraction, [0'0, 0'., D|Ds]), S is Whole + Fraction }
        ;   { S = Whole }
        )
    ;   { S = 0 }
    ).

utc_offset(Offset) -->
    (   "+" -> clock_time(H, Min, _), { Offset is -60 * (60 * H + Min) }
    ;   "-" -> clock_time(H, Min, _), { Offset is 60 * (60 * H + Min) }
    ;   ( "Z" ; "GMT" ; "UTC" ; [] ), { Offset = 0 }
    ).

date_separator(Code) --> ( [Code] -> [] ; [] ).

date_field(Width, Value, Codes, Rest) :-
    length(Digits, Width),
    append(Digits, Rest, Codes),
    digits(Digits, Digits, []),
    number_codes(Value, Digits).
