! Named regions for `wattline record`. Trailing blanks are not part of a name.
! The module holds interfaces only, so a program needs its .mod file and -lwattline, and no object file.
module wattline
  implicit none
  private
  public :: wattline_begin, wattline_end

  interface
    subroutine wattline_begin(name)
      character(len=*), intent(in) :: name
    end subroutine wattline_begin

    subroutine wattline_end(name)
      character(len=*), intent(in) :: name
    end subroutine wattline_end
  end interface
end module wattline
