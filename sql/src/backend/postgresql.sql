-- The primitives. Those that can fail are STABLE, so that no branch of a CASE is folded before it is taken.
CREATE FUNCTION pg_temp.z_add(numeric, numeric) RETURNS numeric IMMUTABLE LANGUAGE sql AS 'SELECT $1 + $2';
CREATE FUNCTION pg_temp.z_mod(numeric, numeric) RETURNS numeric STABLE STRICT LANGUAGE plpgsql
    AS 'BEGIN RETURN mod($1, $2); END';
CREATE FUNCTION pg_temp.z_muldiv(numeric, numeric, numeric) RETURNS numeric STABLE STRICT LANGUAGE plpgsql
    AS 'BEGIN RETURN div($1 * $2, $3); END';
CREATE AGGREGATE pg_temp.z_sum(numeric) (SFUNC = numeric_add, STYPE = numeric);
CREATE FUNCTION pg_temp.z_fit(numeric, numeric, numeric, integer) RETURNS numeric STABLE STRICT LANGUAGE plpgsql
    AS $$ BEGIN IF $1 NOT BETWEEN $2 AND $3 THEN RAISE 'SQLCODE %', $4; END IF; RETURN $1; END $$;
CREATE FUNCTION pg_temp.z_num(bigint) RETURNS numeric IMMUTABLE LANGUAGE sql AS 'SELECT $1::numeric';
CREATE FUNCTION pg_temp.z_int(numeric) RETURNS integer IMMUTABLE LANGUAGE sql AS 'SELECT $1::integer';
CREATE FUNCTION pg_temp.z_digits(numeric, integer) RETURNS text IMMUTABLE LANGUAGE sql
    AS $$ SELECT translate(lpad(abs($1)::text, $2, '0'), '0123456789',
        U&'\01F0\01F1\01F2\01F3\01F4\01F5\01F6\01F7\01F8\01F9') $$;
CREATE FUNCTION pg_temp.z_pad(text, integer) RETURNS text IMMUTABLE LANGUAGE sql AS $$ SELECT rpad($1, $2, U&'\0140') $$;
CREATE FUNCTION pg_temp.z_like(text, text) RETURNS boolean IMMUTABLE LANGUAGE sql AS 'SELECT $1 LIKE $2';
CREATE FUNCTION pg_temp.z_days(numeric) RETURNS numeric IMMUTABLE LANGUAGE sql
    AS $$ SELECT make_date($1::integer / 10000, $1::integer / 100 % 100, $1::integer % 100) - DATE '0001-01-01' + 1 $$;
CREATE FUNCTION pg_temp.z_date(numeric) RETURNS numeric STABLE LANGUAGE sql
    AS $$ SELECT to_char((DATE '0001-01-01' + (pg_temp.z_fit($1, 1, 3652059, -183)::integer - 1))::timestamp,
        'YYYYMMDD')::numeric $$;
CREATE FUNCTION pg_temp.z_months(numeric, numeric) RETURNS numeric STABLE LANGUAGE sql
    AS $$ SELECT to_char(make_date(1, 1, $1::integer % 100) + make_interval(months => pg_temp.z_fit(
        $1::integer / 10000 * 12 + $1::integer / 100 % 100 - 13 + $2, 0, 119987, -183)::integer), 'YYYYMMDD')::numeric $$;
CREATE FUNCTION pg_temp.z_warn(numeric, numeric, numeric, integer) RETURNS numeric STABLE STRICT LANGUAGE plpgsql
    AS $$ BEGIN IF $2 <> $3 THEN RAISE INFO 'SQLWARN%', $4; END IF; RETURN $1; END $$;
CREATE FUNCTION pg_temp.z_micros(numeric) RETURNS numeric IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN
    RETURN ((pg_temp.z_days(div($1, 1e12)) * 24 + mod(div($1, 1e10), 100)) * 60 + mod(div($1, 1e8), 100)) * 6e7
        + mod($1, 1e8); END $$;
CREATE FUNCTION pg_temp.z_timestamp(numeric) RETURNS numeric STABLE LANGUAGE plpgsql AS $$ BEGIN
    RETURN pg_temp.z_date(div($1, 864e8)) * 1e12 + mod(div($1, 36e8), 24) * 1e10 + mod(div($1, 6e7), 60) * 1e8
        + mod($1, 6e7); END $$;
